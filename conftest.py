import os

from hypothesis import settings

# Set before NumPy loads. Test workers and their kernels would otherwise fight over the cores.
os.environ.update(WORKBOOK_BATCH="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("MPLBACKEND", None)  # kernels must draw inline, as a student's does

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="try every case, and not a sample")
    parser.addoption("--secrets", type=int, default=1, help="course secrets tried per exercise")
    parser.addoption("--terms", type=int, default=8, help="terms played against the model")


def pytest_configure():
    import matplotlib

    matplotlib.use("agg")
