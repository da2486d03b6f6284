"""The works that a text cites, as an APA list and as BibTeX."""

import re
from typing import NamedTuple

import yaml

from trialwise.paths import ROOT

SOURCE = ROOT / "resources/references.yaml"


class Work(NamedTuple):
    key: str
    authors: str
    """As BibTeX lists them. `others` ends a list that is cut short."""
    year: str
    title: str
    journal: str = ""
    volume: str = ""
    pages: str = ""
    publisher: str = ""

    @property
    def names(self) -> list[str]:
        return self.authors.split(" and ")

    @property
    def citation(self) -> str:
        """A pattern for "Name et al. 2009" and "Name and Other (2012)"."""
        first, *others = (re.escape(name.partition(",")[0]) for name in self.names)
        rest = r" et al\." if len(others) > 1 else "".join(f" and {name}" for name in others)
        return rf"{first}{rest},? \(?{self.year}"

    @property
    def apa(self) -> str:
        *others, last = self.names
        authors = ", ".join([*others, "et al." if last == "others" else f"& {last}"]) if others else last
        where = filter(
            None, [self.journal, self.volume, self.pages.replace("-", "\N{EN DASH}"), self.publisher]
        )
        return f"{authors} ({self.year}). {self.title}. {', '.join(map(str, where))}."

    @property
    def bibtex(self) -> str:
        fields = self._asdict() | {"author": self.authors, "title": f"{{{self.title}}}"}
        fields["pages"] = self.pages.replace("-", "--")
        names = [name for name in ("author", *self._fields[2:]) if fields[name]]
        lines = "".join(f"  {name} = {{{fields[name]}}},\n" for name in names).replace("&", r"\&")
        return f"@{'article' if self.journal else 'book'}{{{self.key},\n{lines}}}\n"


def cited(text: str) -> list[Work]:
    entries = yaml.load(SOURCE.read_text(encoding="utf-8"), yaml.BaseLoader)
    works = [Work(key, **fields) for key, fields in entries.items()]
    return sorted(
        (work for work in works if re.search(work.citation, text)), key=lambda work: work.apa.lower()
    )
