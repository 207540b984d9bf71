from camebench_core.cli import main

main(prog_name="camebench")
