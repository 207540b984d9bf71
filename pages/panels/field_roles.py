"""Which field is which: shows the roles that each file's fields really have, and lets the user change them."""

from collections import defaultdict
from collections.abc import Sequence

import streamlit as st

from camebench_core.files.fields import as_text
from camebench_core.formats.table.roles import ROLES, mapping_key, role_label
from camebench_core.runs.reading import Preview
from pages.render import view

_MOST_COLUMNS = 200
_SHOWN_COLUMNS = 12
_SHOWN_ROWS = 3


def field_roles_panel(tables: Sequence[Preview], chosen: dict[str, str], key: str, *, is_needed: bool) -> None:
    """Writes the user's choices into `chosen`, which the next reading of the files takes as its mapping."""
    if not tables:
        return
    # Only at first: a changed argument would make it another expander, which closes while the user is at work in it.
    is_open = st.session_state.setdefault(f"roles-needed-{key}", is_needed)
    panel = st.expander("Which field is which", expanded=is_open, key=f"roles-{key}", on_change="rerun")
    if not panel.open:  # its many boxes are slow to draw
        return
    with panel:
        by_file = {table.reading.file: table for table in tables}
        file = st.selectbox("File", by_file, key=f"file-{key}") if len(by_file) > 1 else next(iter(by_file))
        table = by_file[file]
        _first_rows(table)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for role in ROLES:
                _role_box(table, role, chosen, mapping_key(file, role) if len(by_file) > 1 else role, key)
            if chosen:
                st.button("Undo my choices", type="tertiary", on_click=chosen.clear)


def _role_box(table: Preview, role: str, chosen: dict[str, str], choice: str, key: str) -> None:
    used = ",".join(table.reading.roles.get(role, ()))
    options = list(dict.fromkeys(("", *table.columns[:_MOST_COLUMNS], used)))
    # A new key after every choice, so that the box shows what is used and not what was last picked in it.
    box = f"role-{key}-{choice}-{hash(frozenset(chosen.items()))}"
    st.selectbox(
        role_label(role).capitalize(),
        options,
        options.index(used),
        format_func=lambda column: column or "(none)",
        key=box,
        on_change=lambda: chosen.update({choice: st.session_state[box]}),
        width=150,
    )


def _first_rows(table: Preview) -> None:
    roles: dict[str, list[str]] = defaultdict(list)
    for role, own in table.reading.roles.items():
        for column in own:
            roles[column].append(role_label(role))
    unused = [column for column in table.columns if column not in roles]
    columns = [*roles, *unused[: max(_SHOWN_COLUMNS - len(roles), 0)]]
    rows = [[as_text(row.get(column)) for column in columns] for row in table.rows[:_SHOWN_ROWS]]
    view.show_template("field_preview", file=table.reading.file, columns=columns, roles=dict(roles), rows=rows)
