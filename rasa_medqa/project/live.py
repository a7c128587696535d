"""An answerer that follows the project's files while the bot runs."""

from __future__ import annotations

import logging
import threading
import time
from functools import cache
from itertools import islice
from pathlib import Path

from rasa_medqa.answering.answerer import Answerer, Thresholds
from rasa_medqa.answering.rerankers import is_character_matcher, open_reranker
from rasa_medqa.errors import MedqaError, UnavailableError
from rasa_medqa.files.atomic import stamp
from rasa_medqa.knowledge.stores.encoding import ENCODING_BATCH, encode_if_few
from rasa_medqa.records.feedback import Feedback

from .folder import Project
from .own_models import selector_of, with_encoder
from .releases import Releases
from .template import LEXICON

# How often a running bot looks for entries that wait for their vectors.
_ENCODING_POLL_SECONDS = 2
# A matcher of release 0.1 judges each entry alone, so its confidences lie on another scale.
_CHARACTER_THRESHOLDS = Thresholds(answer=0.78, suggest=0.12)
_NEVER_READ = (-1, -1)
# So many entries are analysed before the first message, which covers most clinics.
_READ_AT_START = 1000

logger = logging.getLogger(__name__)


def _answerer(project: Project, model: Path | None = None) -> Answerer:
    releases = Releases(project)
    live = releases.live()
    tokenizer = project.tokenizer()
    folder = model or releases.folder_of(live)
    reranker = open_reranker(folder, project.encoder(), tokenizer)
    settings = project.settings()
    if settings.encoder:
        encoder = project.encoder_of_entries()
        reranker = with_encoder(reranker, folder, encoder, tokenizer, project.state)
    thresholds = live.thresholds
    if is_character_matcher(folder):
        answer = live.threshold or _CHARACTER_THRESHOLDS.answer
        thresholds = Thresholds(answer=answer, suggest=_CHARACTER_THRESHOLDS.suggest)
    store = project.store(tokenizer)
    return Answerer(store, tokenizer, reranker, thresholds, selector_of(settings))


def open_answerer(project: Project, model: Path | None = None) -> Answerer:
    """Build the project's answerer, with its live matcher unless another is given."""
    answerer = _answerer(project, model)
    project.sync_faq(answerer.store)
    encode_if_few(answerer.store)
    return answerer


class LiveAnswerer:
    """Takes up a new matcher, lexicon or faq.csv. A faulty edit leaves the old one serving."""

    def __init__(self, project: Project) -> None:
        self.feedback = Feedback(project.records())
        self._project = project
        self._watched = (project.faq, project.root / LEXICON, Releases(project).file)
        self._reloading = threading.Lock()
        self._seen = self._stamps()
        self._failed = self._seen
        self._answerer = _answerer(project)
        try:
            self._sync(self._answerer)
            encode_if_few(self._answerer.store)
            self._answerer.ask("warm up")
            for entry in islice(self._answerer.store.entries(), _READ_AT_START):
                self._answerer.read_entry(entry)
        except UnavailableError as error:
            logger.error("%s The bot starts, and apologises until it is back.", error)
            self._seen = [_NEVER_READ, *self._seen[1:]]
            self._failed = self._seen

    def _sync(self, answerer: Answerer) -> None:
        try:
            self._project.sync_faq(answerer.store)
        except UnavailableError:
            raise
        except MedqaError as error:
            logger.error("%s The bot goes on with what it could read, and what it had.", error)

    def _stamps(self) -> list[tuple[int, int]]:
        return [stamp(path) for path in self._watched]

    def if_up_to_date(self) -> Answerer | None:
        """Return the answerer, unless a file has changed and the next turn is to reload it."""
        return self._answerer if self._stamps() in (self._seen, self._failed) else None

    def current(self) -> Answerer:
        """Return the answerer. While one caller reloads it, the others use the old one."""
        stamps = self._stamps()
        if stamps not in (self._seen, self._failed) and self._reloading.acquire(blocking=False):
            try:
                if stamps[1:] == self._seen[1:]:
                    self._sync(self._answerer)
                    # A designer tries an edit at once. A large one is left to the background.
                    self._answerer.store.encode_some(ENCODING_BATCH)
                else:
                    answerer = _answerer(self._project)
                    self._sync(answerer)
                    encode_if_few(answerer.store)
                    self._answerer = answerer
                self._seen = stamps
            except UnavailableError:
                raise  # No fault of the files: the next message tries again.
            except MedqaError as error:
                logger.error("%s The bot goes on as it was.", error)
                self._failed = stamps
            finally:
                self._reloading.release()
        return self._answerer

    def keep_encoding(self) -> None:
        """Encode new and changed entries for as long as the process lives."""
        last_error = ""
        while True:
            try:
                if self._answerer.store.encode_some(ENCODING_BATCH):
                    continue
            except MedqaError as error:
                if str(error) != last_error:
                    logger.error("Entries could not be encoded. %s", error)
                last_error = str(error)
            time.sleep(_ENCODING_POLL_SECONDS)


@cache
def shared_answerer(root: Path) -> LiveAnswerer:
    """Return the one answerer that a process's actions share, and start encoding behind it."""
    live = LiveAnswerer(Project(root))
    threading.Thread(target=live.keep_encoding, daemon=True).start()
    return live
