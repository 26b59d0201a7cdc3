"""Random nights, and the plain dictionary that says what the output must hold after each."""

from typing import NamedTuple

from tests.corpora import article


class Row(NamedTuple):
    id: int
    text: str
    day: str
    version: int


class Night(NamedTuple):
    mode: str  # or delete
    rows: list[Row]
    sentences: int
    keeps_text: bool


class History:
    def __init__(self, chance, partitioned, versioned):
        self.chance, self.partitioned, self.versioned = chance, partitioned, versioned
        self.lake, self.past = {}, []
        self.stored = {}  # id -> its row, and the sentences that it was summarized to
        self.clock, self.sentences, self.keeps_text = 0, 1, False

    def next_night(self):
        chance = self.chance
        kinds = "add add change move delete sync backfill setting overwrite".split()
        kind = chance.choice(kinds) if len(self.lake) > 3 else "add"
        self.clock += 1
        today = f"2027-{1 + self.clock // 28:02}-{1 + self.clock % 28:02}"
        some = chance.sample(sorted(self.lake.values()), min(2, len(self.lake)))
        mode, rows = "update", []
        if kind == "add":
            day = chance.choice([today, *(row.day for row in some)])
            rows = [Row(10 * self.clock + n, self._text(), day, self.clock) for n in range(3)]
        elif kind in ("change", "move"):
            changes = {"text": self._text()} if kind == "change" else {"day": today}
            rows = [row._replace(version=self.clock, **changes) for row in some]
        elif kind == "setting":
            self.sentences, self.keeps_text, rows = (
                chance.randint(1, 3),
                chance.random() < 0.5,
                some,
            )
        elif kind == "backfill":
            old = [row for row in chance.choice(self.past) if row.id in self.lake]
            return Night(mode, old or some, self.sentences, self.keeps_text)
        else:
            mode, rows = kind, some
            del self.lake[some[0].id]
        if mode == "update":
            self.lake |= {row.id: row for row in rows}
            self.past.append(rows)
            rows = rows if chance.random() < 0.7 else list(self.lake.values())
        elif mode == "delete":
            rows = some[:1]
        else:
            days = {row.day for row in some}
            rows = [row for row in self.lake.values() if not self.partitioned or row.day in days]
        return Night(mode, rows, self.sentences, self.keeps_text)

    def apply(self, night):
        ids, days = {row.id for row in night.rows}, {row.day for row in night.rows}
        for id, (row, _) in list(self.stored.items()):
            reached = not self.partitioned or row.day in days
            goes = {"delete": id in ids, "sync": reached and id not in ids, "overwrite": reached}
            if goes.get(night.mode):
                del self.stored[id]
        for row in night.rows if night.mode != "delete" else []:
            if row.id not in self.stored or not self._outranks(self.stored[row.id][0], row):
                self.stored[row.id] = (row, night.sentences)

    def _outranks(self, stored, new):
        if self.versioned:
            return stored.version > new.version
        return self.partitioned and stored.day > new.day

    def _text(self):
        return article(self.chance.randrange(40), 4)  # so that some ids share a text
