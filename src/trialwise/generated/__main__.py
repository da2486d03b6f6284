import sys

from trialwise.generated import manual, programs
from trialwise.paths import ROOT

for path, text in {"docs": manual.pages, "stan": programs.programs}[sys.argv[1]]().items():
    (ROOT / path).write_text(text, encoding="utf-8")
