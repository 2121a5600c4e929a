import os

# Tests run side by side, and BLAS threads would only fight over the cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
