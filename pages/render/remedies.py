"""The app's sentences for how to fix an input error."""

from camebench_core.problems import InputError, Need, Problem, Wording

_WORDING: Wording = {
    Need.OPEN_AS_DATA: "Open it on the Overview page.",
    Need.OPEN_ITS_DATA: "Open its data on the Overview page.",
    Need.ADD_AS_RUN: "Upload it on the Runs page.",
    Need.NAME_A_FIELD: "Choose its fields under “Which field is which” when you upload it.",
    Need.TAKE_AS_SCORE: "To only average one of them, make it the verdict under “Which field is which”.",
    Need.DOWNLOAD_AGAIN: "Press “Download CAME-Bench” on the Overview page.",
}


def explained(fault: InputError | Problem) -> str:
    return str((fault.problem if isinstance(fault, InputError) else fault).worded(_WORDING))
