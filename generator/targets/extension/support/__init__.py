"""What the generated ops need in order to run in Paddle.

opgen copies this folder into each extension package, which therefore needs no opgen.
"""

import sys

import paddle

# Checked first, since the other modules use what only Paddle 3 has.
if paddle.__version__.startswith(("1.", "2.")):
    raise ImportError(
        f"Paddle {paddle.__version__} is not supported: its headers and its binary"
        " disagree on the layout of DenseTensor, so a kernel would corrupt memory."
        " Install Paddle 3"
    )
if sys.platform != "linux":
    raise ImportError(f"these ops build only on Linux, and this is {sys.platform}")
