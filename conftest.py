import gc
import os
import sys
from functools import partial
from tempfile import TemporaryDirectory

from hypothesis import settings

# Set before NumPy loads. Test workers and their kernels would otherwise fight over the cores.
os.environ.update(WORKBOOK_BATCH="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
os.environ.pop("MPLBACKEND", None)  # kernels must draw inline, as a student's does
# The tests start Python hundreds of times, and each would compile again what has no bytecode.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.sampling", "tests.course.grading_keys"]


def pytest_addoption(parser):
    parser.addoption("--secrets", type=int, default=1, help="course secrets tried per exercise")
    parser.addoption("--terms", type=int, default=4, help="terms played against the model")


def pytest_configure(config):
    from course_lib.student.cli import collect_garbage_seldom, skip_address_checks

    skip_address_checks()
    collect_garbage_seldom()
    import matplotlib

    matplotlib.use("agg")
    # xdist would leave the files with the fewest tests to the end, and those are the slowest.
    config.option.loadscopereorder = False
    if sys.platform == "linux":
        reach_kernels_through_files(config)


def reach_kernels_through_files(config):
    """A port that is chosen for nbval's kernel can be taken by another test before it is bound."""
    from nbval import kernel

    folder = TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    kernel.KernelManager = partial(kernel.KernelManager, transport="ipc", ip=f"{folder.name}/k")


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk the libraries, and thousands of tests
