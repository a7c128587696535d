"""Where a bot project keeps things, and how its store follows faq.csv."""

from __future__ import annotations

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.files.atomic import stamp
from rasa_medqa.files.private import make_private_folder
from rasa_medqa.files.yaml import read_yaml
from rasa_medqa.knowledge.entry import Entry
from rasa_medqa.knowledge.importers.entry_file import EntryFile
from rasa_medqa.knowledge.record import Selection, State
from rasa_medqa.knowledge.stores.embedded import EmbeddedStore
from rasa_medqa.knowledge.stores.protocol import MergeReport, Store
from rasa_medqa.knowledge.stores.server import ServerStore
from rasa_medqa.knowledge.versions import Author
from rasa_medqa.knowledge.workspace import follow_review_setting
from rasa_medqa.models.encoder.encoder import Encoder, shipped_encoder
from rasa_medqa.records.alerts import Outbox, shared_outbox
from rasa_medqa.records.short_lived import LocalValues, RedisValues, ShortLivedValues
from rasa_medqa.terms.files import read_lexicon
from rasa_medqa.terms.synonyms import with_nlu_synonyms
from rasa_medqa.terms.tokenizer import Tokenizer
from rasa_medqa.text.language import Language
from rasa_medqa.text.languages import get_language

from .faq_edits import reason_to_hold_back
from .own_models import encoder_of_entries
from .settings import Settings, read_settings
from .template import FAQ, LEXICON, starter_file

if TYPE_CHECKING:
    from rasa_medqa.records.database import Records

FAQ_ORIGIN = "faq.csv"
CONSOLE_ORIGIN = "console"
# The author of what changes because a file of the project has.
_FILE_AUTHOR = "(file)"
_SECONDS_A_DAY = 86_400
_MOST_CONFLICTS_LOGGED = 10
logger = logging.getLogger(__name__)


class Project:
    """A folder with Rasa's files; what the program writes goes into `.medqa` there."""

    def __init__(self, root: Path = Path()) -> None:
        self.root = root
        self.state = root / ".medqa"
        self.faq = root / FAQ

    @property
    def domain(self) -> Path:
        """The domain's file, or else the folder of its files."""
        file = self.root / "domain.yml"
        folder = self.root / "domain"
        return folder if folder.is_dir() and not file.exists() else file

    def require(self) -> Project:
        """Refuse a folder that holds no bot, before anything is written into it."""
        if not (self.root / "config.yml").exists():
            raise MedqaError(
                f"{self.root.resolve()} is not a bot project (it has no config.yml). "
                "Change to one, or make one with `medqa init DIR`."
            )
        return self

    def file(self, name: str) -> Path:
        """Return the project's own copy of a starter file, or else the starter's."""
        own = self.root / name
        return own if own.exists() else starter_file(name, self.language_code())

    def pipeline(self) -> list[dict[str, Any]]:
        """Return the steps of the NLU pipeline in config.yml, less any that is malformed."""
        steps = read_yaml(self.root / "config.yml").get("pipeline")
        if not isinstance(steps, list):
            return []
        return [step for step in steps if isinstance(step, dict)]

    def settings(self) -> Settings:
        """Read the operator's settings."""
        return read_settings(self.root / "endpoints.yml")

    def language_code(self) -> str:
        """Return the bot's language: the setting, for a config of another name, or config.yml's."""
        code = self.settings().language or read_yaml(self.root / "config.yml").get("language")
        return str(code or "zh")[:2].lower()

    def language(self) -> Language:
        """Return the resources of the bot's language."""
        return get_language(self.language_code())

    def records(self) -> Records:
        """Open the conversations and the feedback."""
        from rasa_medqa.records.database import Records

        return Records(self.state, self.settings().database_url)

    def databases(self) -> list[Path]:
        """Return the SQLite files that hold what users have stored."""
        return sorted(self.state.glob("*.sqlite"))

    def outbox(self) -> Outbox:
        """Open the alerts to the staff."""
        settings = self.settings()
        folder = self.state.resolve() / "alerts"
        return shared_outbox(folder, settings.webhook, settings.retention_days)

    def short_lived_values(self) -> ShortLivedValues:
        """Open the short-lived values that the workers share."""
        url = self.settings().redis_url
        return RedisValues(url) if url else LocalValues(self.state)

    def tokenizer(self) -> Tokenizer:
        """Read the lexicon, with the synonyms of Rasa's training data."""
        lexicon = with_nlu_synonyms(read_lexicon(self.file(LEXICON)), self.root / "data")
        return Tokenizer(lexicon, self.language())

    def encoder(self) -> Encoder:
        """Return the shipped sentence encoder, on the device that the settings choose."""
        return shipped_encoder(self.settings().device)

    def encoder_of_entries(self) -> Encoder:
        """Return the encoder whose vectors the stores keep, which may include the operator's."""
        return encoder_of_entries(self.root, self.settings())

    def store(self, tokenizer: Tokenizer) -> Store:
        """Return the store that the settings choose, as it stands."""
        settings = self.settings()
        if not settings.search_url:
            return self.embedded_store(tokenizer)
        return ServerStore(
            settings.search_server,
            tokenizer,
            self.encoder_of_entries(),
            settings.search_index,
            settings.search_shards,
            requires_review=settings.require_review,
        )

    def embedded_store(self, tokenizer: Tokenizer) -> Store:
        """Return the store in the project's folder, whichever the settings choose."""
        requires_review = self.settings().require_review
        make_private_folder(self.state)
        return EmbeddedStore(
            self.state, tokenizer, self.encoder_of_entries(), requires_review=requires_review
        )

    def due_reviews(self) -> Selection:
        """Return the selection of the entries whose approval is older than `review_days`."""
        oldest = time.time() - self.settings().review_days * _SECONDS_A_DAY
        return Selection((State.APPROVED,), approved_before=oldest)

    def _audit(self, action: str, target: str) -> None:
        """Log a change that a file has made. The versions hold it too, so this may fail."""
        from rasa_medqa.records.audit import Actor, audit

        try:
            audit(self.records(), Actor(_FILE_AUTHOR), action, target)
        except UnavailableError as error:
            logger.error("%s", error)

    def _follow_review_setting(self, store: Store) -> None:
        if not (count := follow_review_setting(store)):
            return
        if store.requires_review:
            logger.warning("require_review is on. Entries that now wait for approval: %d.", count)
        else:
            logger.warning("require_review is off. Entries that no longer wait: %d.", count)
        self._audit("review.on" if store.requires_review else "review.off", "endpoints.yml")

    def open_store(self, tokenizer: Tokenizer) -> Store:
        """Open the knowledge base, and take in the edits of faq.csv."""
        store = self.store(tokenizer)
        self.sync_faq(store)
        return store

    def sync_faq(self, store: Store, *, is_confirmed: bool = False) -> str:
        """Merge faq.csv, or log and return why its edit waits to be confirmed.

        A faulty row is an error. The sound rows are taken all the same, and none is removed.
        """
        self._follow_review_setting(store)
        if not self.faq.exists():
            return ""
        before = stamp(self.faq)
        file = EntryFile(self.faq)
        entries = list(file)
        # Looking first takes no lock, so a bot can start while a long import runs.
        report = store.merge(entries, FAQ_ORIGIN, complete=True, dry_run=True)
        reason = "" if is_confirmed else reason_to_hold_back(self.faq, entries, report)
        if stamp(self.faq) != before:
            reason = "is being written"
        if not reason and report.writes:
            report = self._merge_faq(store, file, entries)
        if file.rejected:
            raise MedqaError(file.rejected[0])
        if reason:
            warning = (
                f"{self.faq} {reason}, so the stored entries stay as they were. "
                "If the file is as you want it, run `medqa kb confirm`."
            )
            logger.warning("%s", warning)
            return warning
        if conflicts := report.conflicts:
            logger.warning(
                "%s and another source have both changed %s. The stored version stays; "
                "`medqa kb import %s --overwrite` takes the file's.",
                self.faq,
                ", ".join(conflicts[:_MOST_CONFLICTS_LOGGED]),
                self.faq,
            )
        return ""

    def _merge_faq(self, store: Store, file: EntryFile, entries: list[Entry]) -> MergeReport:
        for name, content in file.pictures.items():
            store.pictures.add(name, content)
        # A rejected row would count as a deleted one.
        is_whole = not file.rejected
        report = store.merge(entries, FAQ_ORIGIN, complete=is_whole, author=Author(_FILE_AUTHOR))
        if report.added or report.changed or report.removed:
            self._audit("file.sync", FAQ_ORIGIN)
        for note in file.remarks.notes:
            logger.warning("%s", note)
        return report

    def origin_of(self, path: Path) -> str:
        """Return the name under which the store remembers what a file has offered."""
        resolved = path.resolve()
        root = self.root.resolve()
        if resolved == self.faq.resolve():
            return FAQ_ORIGIN
        # Relative where it can be, so that the project may move.
        shortest = resolved.relative_to(root) if resolved.is_relative_to(root) else resolved
        return f"file:{shortest.as_posix()}"
