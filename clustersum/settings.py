"""Every setting once. Flags, TOML keys, keywords, ML params and the manual come from here."""

from dataclasses import dataclass, field, fields
from typing import Any

from clustersum.option import Option

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_DOCUMENT_CHARACTERS = 2_000_000

LENGTHS = ("sentences", "ratio", "max_words", "max_chars", "token_budget")
SUMMARY_GROUPS = ("length", "text", "model", "selection", "extra columns")
FRAME_GROUPS = (*SUMMARY_GROUPS, "columns")
JOB_GROUPS = ("input", "output", "columns", *SUMMARY_GROUPS, "spark")
EVALUATION_GROUPS = ("input", "columns", "evaluation", *SUMMARY_GROUPS, "spark")


def _setting(group: str, kind: type, default: Any, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"option": Option(group, kind, default, help, **limits)})


# fmt: off
@dataclass(frozen=True)
class Settings:
    input: tuple[str, ...] = _setting(
        "input", str, (), "File, folder, glob or URI to read. Repeat it for several.",
        many=True, commas=False)
    input_table: str | None = _setting(
        "input", str, None, "Table or view of Spark's catalog to read, in place of input.")
    format: str = _setting(
        "input", str, "auto", "Format of the input. auto goes by the file names.",
        words=("auto", "parquet", "jsonl", "csv", "text"))
    encoding: str = _setting(
        "input", str, "UTF-8", "Encoding of JSON Lines, CSV and text files, such as GB18030.")
    delimiter: str | None = _setting(
        "input", str, None, "CSV delimiter. Unset: a comma, or a tab in .tsv files.")
    where: str | None = _setting(
        "input", str, None, "Spark SQL condition that selects the input rows.")

    output: str | None = _setting(
        "output", str, None, "Folder or URI of the Parquet dataset to write.")
    output_table: str | None = _setting(
        "output", str, None, "Iceberg or Delta table to write, in place of output.")
    work_folder: str | None = _setting(
        "output", str, None, "URI for a table's checkpoints. Unset: beside its run records.")
    outcome_file: str | None = _setting(
        "output", str, None, "URI of a JSON file that tells a scheduler how the run ended.")
    mode: str = _setting(
        "output", str, "error", "What to do with an existing output.",
        words=("error", "overwrite", "update", "sync"))
    version_column: str | None = _setting(
        "output", str, None, "Of several rows with one id, the greatest value of this column wins.")
    keep: tuple[str, ...] = _setting(
        "output", str, (), "Input columns to carry into the output.", many=True)
    partition_by: tuple[str, ...] = _setting(
        "output", str, (), "Input columns to partition the output by.", many=True)
    max_rejected: float = _setting(
        "output", float, 0.5, "Publish nothing if a larger share of the rows gets no summary.",
        least=0, most=1)
    max_removed: float = _setting(
        "output", float, 0.5, "Refuse a sync that removes a larger share of the rows in its reach.",
        least=0, most=1)
    part_megabytes: float = _setting(
        "output", float, 4.0, "Text per core in the first checkpoint. Later ones are larger.",
        above=0)

    id_column: str | None = _setting(
        "columns", str, None, "Column that names a row. Unset: id, or else the text's hash.")
    text_column: str = _setting(
        "columns", str, "text", "Column with the document. a.b reads a nested field.")
    title_column: str | None = _setting(
        "columns", str, None, "Column with the title, which guides salience.")
    query_column: str | None = _setting(
        "columns", str, None, "Column with each row's own query. Where it is null, query applies.")
    group_by: str | None = _setting(
        "columns", str, None, "Write one summary for all rows that share this column's value.")
    column_prefix: str | None = _setting(
        "columns", str, None, "Put before the names of the added columns, such as cs_.")

    sentences: int | str | None = _setting(
        "length", int, None,
        "Sentences in a summary; auto takes one per topic. Unset: a fifth of them, 1 to 10.",
        least=1, words=("auto",))
    ratio: float | None = _setting(
        "length", float, None, "Share of the sentences to take, at least one.", above=0, most=1)
    max_words: int | None = _setting(
        "length", int, None, "Word budget, never exceeded. A Han character is one word.", least=1)
    max_chars: int | None = _setting(
        "length", int, None, "Budget in characters, never exceeded.", least=1)
    token_budget: int | None = _setting(
        "length", int, None, "Budget in tokens, never exceeded.", least=1)
    budget_tokenizer: str | None = _setting(
        "length", str, None, "Name, folder or file of the budget's tokenizer. Unset: the model's.")
    keep_first: bool = _setting(
        "length", bool, False, "Always take the first sentence.")

    unit: str = _setting(
        "text", str, "sentence", "What a document is cut into.", words=("sentence", "clause"))
    verbatim: bool = _setting(
        "text", bool, False, "Leave markup, datelines and the like in the text and the summary.")
    min_length: int = _setting(
        "text", int, 0, "Prefer sentences of at least this many characters.", least=0)
    max_length: int | None = _setting(
        "text", int, None, "Prefer sentences of at most this many characters.", least=1)
    strip_punctuation: bool = _setting(
        "text", bool, False, "Embed sentences without their punctuation.")

    model: str = _setting(
        "model", str, DEFAULT_MODEL, "Hugging Face name or folder of a transformers encoder.")
    model_revision: str | None = _setting(
        "model", str, None, "Commit, tag or branch of a hub model. Unset: the first one fetched.")
    tokenizer: str | None = _setting(
        "model", str, None, "Name or folder of the tokenizer. Unset: the model's own.")
    encoder: str = _setting(
        "model", str, "transformer", "static uses the model's token table alone.",
        words=("transformer", "static"))
    layers: tuple[int, ...] = _setting(
        "model", int, (-1,), "Hidden layers to read: 0 is the embeddings, -1 the last.",
        many=True, filled=True)
    combine: str = _setting(
        "model", str, "mean", "How several layers become one vector.", words=("mean", "concat"))
    pooling: str = _setting(
        "model", str, "auto",
        "How tokens become a vector. auto follows a sentence-transformers model's own pooling, "
        "dense layers, normalization and prompt, and is mean for other models.",
        words=("auto", "mean", "max", "median", "cls"))
    special_tokens: bool = _setting(
        "model", bool, True, "Wrap each sentence in the model's start and end tokens.")
    max_tokens: int | None = _setting(
        "model", int, None, "Tokens read of a sentence. Unset: the model's limit.", least=16)
    precision: str = _setting(
        "model", str, "auto", "auto takes the fastest that stays close to fp32.",
        words=("auto", "int8", "bf16", "fp16", "fp32"))
    device: str = _setting(
        "model", str, "auto", "auto takes a GPU where there is one (in Spark: one per task).",
        words=("auto", "cpu", "cuda"))
    batch_tokens: int | None = _setting(
        "model", int, None, "Tokens in a batch. Unset: 1024 on a CPU, 16384 on a GPU.", least=1)

    query: str | None = _setting(
        "selection", str, None, "A name or question for summaries to be about. Adds relevance.")
    pick: str = _setting(
        "selection", str, "salience",
        "What a cluster gives: its most salient member, the unused sentence nearest its centre, "
        "or its own member nearest its centre.",
        words=("salience", "nearest", "member"))
    profile: str | None = _setting(
        "selection", str, None, "Salience profile written by clustersum tune.")
    algorithm: str = _setting(
        "selection", str, "kmeans", "k-means or a Gaussian mixture.", words=("kmeans", "gmm"))
    distance: str = _setting(
        "selection", str, "cosine", "Distance to cluster by.", words=("cosine", "euclidean"))
    restarts: int = _setting(
        "selection", int, 1, "Clusterings to try; the tightest wins.", least=1, most=1000)
    seed: int = _setting(
        "selection", int, 12345, "Seed of the random starts.", least=0, most=2**32 - 1)
    pca: int | None = _setting(
        "selection", int, None, "Reduce vectors to this many dimensions first.", least=1)

    keywords: bool = _setting(
        "extra columns", bool, False, "Add the words that mark each chosen cluster.")
    vectors: tuple[str, ...] = _setting(
        "extra columns", str, (),
        "Add summary_vector, document_vector or both. The document's embeds every sentence.",
        many=True, words=("summary", "document"))

    reference_column: str | None = _setting(
        "evaluation", str, None, "Column with the reference summary. Unset: reference.")
    limit: int = _setting(
        "evaluation", int, 5000, "Most documents to use of an input, drawn by their hash.",
        least=1, most=1_000_000)

    master: str | None = _setting(
        "spark", str, None, "Spark master. Unset: spark-submit's, or else local[*].")
    spark_log: str = _setting(
        "spark", str, "off", "Level of Spark's own log.", words=("off", "error", "warn", "info"))
# fmt: on


OPTIONS: dict[str, Option] = {f.name: f.metadata["option"] for f in fields(Settings)}


def names_in(groups: tuple[str, ...]) -> list[str]:
    return [name for group in groups for name, option in OPTIONS.items() if option.group == group]
