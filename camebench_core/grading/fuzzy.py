"""Until its last user imports from `offline.py`."""

from camebench_core.grading.offline import FUZZY as FUZZY
