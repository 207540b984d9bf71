"""How each need is met on the command line."""

from camebench_core.problems import Need, Wording

WORDING: Wording = {
    Need.OPEN_AS_DATA: "Give it as --data.",
    Need.OPEN_ITS_DATA: "Give the benchmark that it answers as --data.",
    Need.ADD_AS_RUN: "Give it to `camebench score`.",
    Need.NAME_A_FIELD: "Say which field is which, as with --field {}=NAME.",
    Need.TAKE_AS_SCORE: 'To only average one of them, use --field "verdict={}".',
    Need.DOWNLOAD_AGAIN: "Download the benchmark again with `camebench fetch`.",
}
