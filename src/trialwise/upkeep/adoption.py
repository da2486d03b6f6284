"""Release 0.1.0 left no receipts. Its files are recognised here, so that outdated ones can be removed."""

import base64
import re
from collections.abc import Iterator
from pathlib import Path

from trialwise.upkeep import receipts
from trialwise.upkeep.receipts import Receipt

# As that release named them, whatever later ones call theirs.
PAGES = ["report.html", "summary.html", "calibration.html", "provenance.json", "simulated_raw.zip"]
TABLES = (
    "simulated_truth|trials|subjects|data_quality|exclusions|demographics|learning_(curves|trends|anova)"
    "|block_pairs|sequence_measures|group_tests|reliability|navon|covariate_ranking|ml_fits"
    "|likelihood_(ratios|ratio_counts|surface)|nested_shifts|selection(_steps|_groups)?|model_probabilities"
    "|selected_regressors|predicted_accuracy|population(_draws)?|subject_parameters|fits|model_comparison"
    "|agreement|free_play|example_trace|parameter_correlations|gam(_effects)?|recovery(_points|_tradeoffs)?"
    "|model_recovery(_rates)?|power|calibration(_ranks)?|thesis_(subject|trace|grid|populations|pooling)"
    "|reproduction"
)
WORK = r"trials|subjects|families/[\w-]+|fits/\w+/[\w-]+/\w+|[\w/-]+/\d+-\d+"
NAMED = re.compile(rf"tables/({TABLES})\.csv|work/({WORK})\.parquet")


def is_named_after_its_model(regressors: Path) -> bool:
    """Unlike a user's copy of it."""
    with regressors.open(encoding="utf-8", errors="replace") as file:
        first = dict(zip(file.readline().split(","), file.readline().split(","), strict=False))
    return first.get("model") == regressors.stem and "prediction_error" in "".join(first)


def recognised(folder: Path) -> Iterator[Path]:
    yield from (folder / name for name in PAGES if (folder / name).is_file())
    yield from (file for file in folder.rglob("*") if NAMED.fullmatch(file.relative_to(folder).as_posix()))
    regressors = list(filter(is_named_after_its_model, folder.glob("regressors/*/*.csv")))
    yield from regressors
    for posterior in folder.glob("posteriors/*/*.nc"):
        fit = Path(posterior.parent.name, posterior.stem)
        traces = [folder / "work/fits" / fit, Path(f"logs/{folder.name}/fit/{fit}.log")]
        if folder / f"regressors/{fit}.csv" in regressors or any(trace.exists() for trace in traces):
            yield posterior


def adopt(folder: Path) -> None:
    """The receipts have no key, so what is still wanted is made again."""
    if (folder / receipts.FOLDER).exists():
        return
    for file in list(recognised(folder)):
        receipts.write(file, Receipt())
    if (page := folder / "report.html").is_file():
        html = page.read_bytes()
        shown = [
            svg.name for svg in folder.glob("figures/*.svg") if base64.b64encode(svg.read_bytes()) in html
        ]
        receipts.write(folder / "figures", Receipt(members=shown))
