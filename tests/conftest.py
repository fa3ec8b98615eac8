import os

from hypothesis import settings

# Set before NumPy loads. Test workers and their kernels would otherwise fight over the cores.
os.environ.update(WORKBOOK_BATCH="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")
