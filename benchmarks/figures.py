"""One line of the table that `make bench` prints."""


def report(work: str, measured: str, ratio: float, target: float, unit: str = "×") -> None:
    outcome = "met" if ratio <= target else "MISSED"
    print(f"| {work} | {measured} | {ratio:.2f}{unit} | {target:g}{unit} | {outcome} |", flush=True)
