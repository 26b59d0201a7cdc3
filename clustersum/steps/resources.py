"""Settings, with the model and profile that they name. Each part loads when first used."""

from functools import cached_property
from pathlib import Path

from clustersum.encoding.counting import budget_tokenizer, token_counter
from clustersum.encoding.static import StaticEncoder
from clustersum.encoding.table import TokenTable
from clustersum.encoding.transformer import TransformerEncoder
from clustersum.salience.features import Features
from clustersum.salience.model import SalienceModel
from clustersum.salience.profile import Profile
from clustersum.selection.budget import Budget
from clustersum.settings import Settings
from clustersum.text.document import Document


class Model:
    """The loaded parts of a bundle. A process keeps one for each bundle that it uses."""

    def __init__(self, bundle: Path, settings: Settings, threads: int, gpu: int = 0) -> None:
        self.bundle, self._settings, self.threads, self._gpu = bundle, settings, threads, gpu

    @cached_property
    def _table(self) -> TokenTable:
        return TokenTable(self.bundle)

    @cached_property
    def static(self) -> StaticEncoder:
        return StaticEncoder(self._table)

    @cached_property
    def transformer(self) -> TransformerEncoder:
        return TransformerEncoder.load(
            self.bundle, self._table, self._settings, self.threads, self._gpu
        )

    def tokenizer_json(self) -> str:
        return (self.bundle / "tokenizer.json").read_text(encoding="utf-8")


class Resources:
    def __init__(
        self, settings: Settings, profile: Profile, model: Model, tokenizer: str | None = None
    ) -> None:
        """`tokenizer` is the budget's as JSON, for a worker that cannot fetch it."""
        self.settings, self._tokenizer = settings, tokenizer
        self.salience = SalienceModel(profile)
        self.model = model

    @cached_property
    def budget(self) -> Budget:
        if not self.settings.token_budget:
            return Budget(self.settings)
        stored = self._tokenizer or budget_tokenizer(self.settings) or self.model.tokenizer_json()
        return Budget(self.settings, token_counter(stored))

    def describe(self, documents: list[Document]) -> Features:
        return Features(documents, self.model.static, self.salience.profile)

    def changed(self, settings: Settings, profile: Profile | None = None) -> "Resources":
        """The same model under other settings, none of which may shape the model."""
        return Resources(settings, profile or self.salience.profile, self.model)
