"""The process that the plugin starts: `python -m vaultmem.obsidian VAULT`."""

import os
import sys

# Idle threads would spin beside the editor. numpy reads this on import, so it is set first.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from vaultmem.obsidian.server import serve

serve(sys.argv[1])
