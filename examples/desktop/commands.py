"""Everything in the menus and the tool bar: its name, its key, what it does and when it can."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from . import edits
from .draft import Draft
from .page_view import Tool

if TYPE_CHECKING:
    from .window import Window

TOOL_BAR = (
    ("Open", "Camera", "Save tables", "Save labels", "Copy table"),
    ("Undo", "Redo"),
    ("Next doubtful", "Accept"),
    ("Merge cells", "Merge rows", "Split row", "Merge columns", "Split column", "Draw region"),
)


class Command(NamedTuple):
    name: str
    key: str
    run: Callable[[], object]
    is_possible: Callable[[], object] = lambda: True


def menus(window: "Window") -> dict[str, list[Command]]:
    editor, view = window.editor, window.editor.page_view

    def has_document() -> bool:
        return editor.workspace is not None

    def has_table() -> bool:
        return editor.current is not None

    def on_cells(name: str, key: str, edit: Callable[..., Draft], **options: object) -> Command:
        return Command(name, key, partial(editor.edit, partial(edit, **options)), has_table)

    return {
        "&File": [
            Command("Open", "Ctrl+O", window.choose_file),
            Command("Paste a picture", "Ctrl+V", window.paste),
            Command("Camera", "Ctrl+T", window.camera.start),
            Command("Cancel", "Esc", window.cancel),
            Command("Read the remaining pages", "F5", window.read_on, window.can_read_on),
            Command("Save tables", "Ctrl+S", window.save_tables, has_document),
            Command("Save labels", "Ctrl+L", window.save_labels, has_document),
            Command("Quit", "Ctrl+Q", window.close),
        ],
        "&Edit": [
            Command("Undo", "Ctrl+Z", editor.undo, lambda: editor.workspace and editor.workspace.done),
            Command("Redo", "Ctrl+Shift+Z", editor.redo, lambda: editor.workspace and editor.workspace.undone),
            Command("Copy table", "Ctrl+C", window.copy, has_table),
            Command("Next doubtful", "F8", editor.go_to_next_doubt, has_document),
            Command("Accept", "Ctrl+Return", editor.accept, has_table),
            on_cells("Clear text", "Del", edits.set_text, text=""),
        ],
        "&Table": [
            on_cells("Merge cells", "Ctrl+M", edits.merge_cells),
            Command("Split cells", "Ctrl+Shift+M", editor.split_cells, has_table),
            on_cells("Merge rows", "Ctrl+R", edits.merge_lines, axis=0),
            Command("Split row", "Ctrl+Shift+R", partial(editor.use, Tool.SPLIT_ROW), has_table),
            on_cells("Merge columns", "Ctrl+K", edits.merge_lines, axis=1),
            Command("Split column", "Ctrl+Shift+K", partial(editor.use, Tool.SPLIT_COLUMN), has_table),
            on_cells("Delete rows", "", edits.delete_lines, axis=0),
            on_cells("Delete columns", "", edits.delete_lines, axis=1),
            on_cells("Header ends here", "Ctrl+E", edits.end_header),
            Command("Draw region", "Ctrl+D", partial(editor.use, Tool.DRAW_REGION), has_document),
            Command("Remove table", "", editor.remove_table, has_table),
        ],
        "&View": [
            Command("Next page", "Ctrl+PgDown", editor.page_box.stepUp, has_document),
            Command("Previous page", "Ctrl+PgUp", editor.page_box.stepDown, has_document),
            Command("Zoom in", "Ctrl++", partial(view.zoom, 1.25), has_document),
            Command("Zoom out", "Ctrl+-", partial(view.zoom, 0.8), has_document),
            Command("Whole page", "Ctrl+0", view.fit_page, has_document),
            Command("Whole table", "Ctrl+1", view.fit_table, has_table),
        ],
    }
