"""What a user can do to a project. Each action takes one step to the next, and leaves the deciding to the study."""

from textshoal.app.actions.adding import Append
from textshoal.app.actions.assistant import Answer, Ask, Dismiss, Send
from textshoal.app.actions.coding import Correct, Draw, Found, Learn, Tone
from textshoal.app.actions.running import Configure, Import, RemoveCodeframe, Run
from textshoal.app.actions.themes import Admit, Cut, Describe, Drop, Group, Merge, RenameGroup, Split, Ungroup

__all__ = ["Append", "Import", "PageAction"]  # the first two come with a file, and not as JSON

_OnThemes = Describe | Merge | Drop | Split | Cut | Group | RenameGroup | Ungroup | Admit
_OnTexts = Correct | Tone | Learn | Found | Draw
PageAction = Configure | Run | RemoveCodeframe | _OnThemes | _OnTexts | Ask | Answer | Send | Dismiss
