"""Prints docs/settings.md from the settings' definition."""

from itertools import groupby

from clustersum.cli.parser import flag
from clustersum.settings import OPTIONS

HEAD = """\
# Settings

<!-- Written by `make docs` from clustersum/settings.py. -->

A setting has one name as a flag (`--max-words`), a TOML key and a Python keyword (`max_words`).
Flags beat the `--config` file, and the file beats the `--preset`. A length given later replaces
the earlier one; `max_words` can be given with `sentences` or `ratio`, and then both hold.
An on/off flag has a `--no-` form. Several values go with commas (`--keep a,b`), by repeating the
flag, or as a list; `--input` takes no commas.

`Summarizer` takes the groups from Length to Extra columns. `summarize(df)` and
`SummaryTransformer` take Columns as well.

| Preset | What it is |
|---|---|
| `default` | Salience, clusters and the multilingual MiniLM |
| `fast` | The same with static vectors in place of the transformer |
| `classic-bert` | The method of bert-extractive-summarizer |
| `classic-albert` | Chinese clauses, a tiny ALBERT and cosine k-means |

Converted models are cached in `$CLUSTERSUM_CACHE`, or else in `~/.cache/clustersum`. The folder
can be deleted between runs. A hub model is fetched once and is not checked for updates.
"""


def page() -> str:
    lines = [HEAD]
    for group, names in groupby(OPTIONS, lambda name: OPTIONS[name].group):
        lines += [
            f"## {group.capitalize()}\n",
            "| Flag | Takes | Default | Meaning |",
            "|---|---|---|---|",
        ]
        for name in names:
            option = OPTIONS[name]
            takes = option.accepts + ("; one or more" if option.many else "")
            default = f"`{option.shown_default}`" if option.shown_default else ""
            lines.append(f"| `{flag(name)}` | {takes} | {default} | {option.help} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
