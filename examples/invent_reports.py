"""Practice files for docs/tutorial.md. Every report and patient in them is invented.

python invent_reports.py                  writes archive.csv, next-month.csv and reports.xlsx
python invent_reports.py batch.xlsx       fills in that worksheet, as an expert would
"""

import csv
import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from openpyxl import Workbook, load_workbook

LABELLED, ARCHIVED = 800, 20_000
NEXT_MONTH = ARCHIVED // 36  # the archive covers three years
MISSED = 0.02  # the share of findings that the expert overlooks
TYPOS = 0.2  # the share of findings whose name has lost a letter

# For each finding of an abdominal CT: its prevalence, its names from common to rare, and a
# look-alike that does not count.
FINDINGS = {
    "Gallstones": (
        0.14,
        "gallstones, cholelithiasis, gallbladder calculi, stones in the gallbladder, "
        "calcified gallbladder contents, a stone-filled gallbladder, cholecystolithiasis",
        "Cholecystectomy was done for gallstones.",
    ),
    "Kidney stone": (
        0.1,
        "a kidney stone, nephrolithiasis, a renal calculus, a calyceal stone, urolithiasis, "
        "a staghorn calculus, a lower pole concretion, a calcific density in the renal pelvis",
        "A pelvic phlebolith mimics a calculus.",
    ),
    "Fatty liver": (
        0.16,
        "fatty liver, hepatic steatosis, fatty infiltration of the liver, low liver attenuation, "
        "a hypodense liver, hepatic fat deposition, steatotic change, hepatosteatosis",
        "There is fatty atrophy of the pancreas.",
    ),
    "Ascites": (
        0.08,
        "ascites, free fluid, peritoneal fluid, perihepatic fluid, fluid in the paracolic gutters, "
        "fluid in the pouch of Douglas, interloop fluid, hydroperitoneum",
        "Physiological free fluid lies in the pelvis.",
    ),
    "Bowel obstruction": (
        0.04,
        "bowel obstruction, SBO, a transition point, mechanical ileus, a closed loop, "
        "dilated loops with distal collapse, an obstructing volvulus",
        "The loops are filled with fluid.",
    ),
}
PRESENT = ("There is {}.", "The images show {}.", "Again seen: {}.", "Scan positive for {}.")
ABSENT = ("No sign of {}.", "Negative for {}.", "The images do not show {}.", "Scan clear of {}.")
OTHER = (
    "The spleen measures {} mm.",
    "A simple renal cyst measures {} mm.",
    "A liver haemangioma of {} mm is unchanged.",
    "The aorta is calcified over {} mm.",
    "The gallbladder is {} mm long.",
    "An umbilical hernia of {} mm holds only fat.",
    "The adrenal glands are normal.",
    "The small bowel is of normal calibre.",
    "The lung bases are clear.",
    "The spine shows degenerative change.",
)
NAMES = [name.lower().replace(" ", "_") for name in FINDINGS]  # as in findings.yaml


def stone(number: int) -> tuple[str, int, str]:
    """The side and size in mm of a report's kidney stone, if it has one, and their wording."""
    chance = random.Random(f"stone {number}")
    side, size = chance.choice(["left", "right"]), chance.randint(2, 19)
    written = chance.choice([f"{size} mm", f"{size / 10} cm", f"{size} x {size - 1} mm"])
    earlier = chance.choice(["", "", f", previously {size - 1} mm"])
    return side, size, f" on the {side}, measuring {written}{earlier}"


def invent(count: int, first: int) -> Iterator[tuple[str, str, str, list[bool]]]:
    """Accession number, patient, text, and the expert's answer for each yes/no finding."""
    for number in range(first, first + count):
        chance = random.Random(number)
        sentences = [each.format(chance.randint(8, 120)) for each in chance.sample(OTHER, 4)]
        answers = []
        for finding, (prevalence, listed, look_alike) in FINDINGS.items():
            names = listed.split(", ")
            [name] = chance.choices(names, range(len(names), 0, -1))
            if chance.random() < TYPOS:
                lost = chance.randrange(len(name))
                name = name[:lost] + name[lost + 1 :]
            present = chance.random() < prevalence
            if present:
                if finding == "Kidney stone":
                    name += stone(number)[2]
                sentences.append(chance.choice(PRESENT).format(name))
            elif chance.random() < 0.3:
                sentences.append(chance.choice([*ABSENT, look_alike]).format(name))
            answers.append(present and chance.random() > MISSED)
        chance.shuffle(sentences)
        question = chance.choice(list(FINDINGS)).lower()
        text = f"INDICATION: Pain, query {question}.\nFINDINGS: {' '.join(sentences)}"
        yield f"{number:08}", f"{number * 3 // 4:07}", text, answers


def write_labelled(path: Path) -> None:
    """As untidy as a workbook that has been passed round."""
    chance = random.Random(0)
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.append(["Abdominal CT audit, practice data"])
    sheet.append([])
    sheet.append(["Accession No", "MRN", "Age", "Report", *FINDINGS, "Reader", "Comments"])
    for accession, patient, text, answers in invent(LABELLED, first=0):
        cells = [chance.choice(["yes", "Yes", "x"] if yes else ["no", "No"]) for yes in answers]
        comment = "discussed at the meeting" if chance.random() < 0.05 else None
        age, reader = chance.randint(18, 95), chance.choice("AB")
        sheet.append([accession, patient, age, text, *cells, reader, comment])
        if chance.random() < 0.01:
            sheet.append([])
    book.save(path)


def write_unlabelled(path: Path, count: int, first: int, start: date, days: int) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["Accession No", "MRN", "Exam Date", "Report"])
        for row, (accession, patient, text, _) in enumerate(invent(count, first)):
            table.writerow([accession, patient, start + timedelta(days * row // count), text])


def expert_answers(number: int) -> dict[str, str | int]:
    [(*_, answers)] = invent(1, first=number)
    given: dict[str, str | int] = {
        name: "yes" if yes else "no" for name, yes in zip(NAMES, answers, strict=True)
    }
    if given["kidney_stone"] == "yes":
        given["stone_side"], given["stone_size"], _ = stone(number)
    return given


def fill(worksheet: Path) -> None:
    book = load_workbook(worksheet)
    header, *body = book["reports"].iter_rows()
    for row in body:
        cells = {title.value: cell for title, cell in zip(header, row, strict=True)}
        to_answer = cells.get("findings_to_answer")  # a review asks only some findings
        asked = to_answer.value.split() if to_answer else cells
        for name, answer in expert_answers(int(cells["report_id"].value)).items():
            if name in asked:
                cells[name].value = answer
    book.save(worksheet)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        fill(Path(sys.argv[1]))
    elif any(Path(name).exists() for name in ("archive.csv", "next-month.csv", "reports.xlsx")):
        sys.exit("The practice files would overwrite others. Use an empty folder.")
    else:
        write_labelled(Path("reports.xlsx"))
        write_unlabelled(Path("archive.csv"), ARCHIVED, LABELLED, date(2021, 1, 1), days=3 * 365)
        after = LABELLED + ARCHIVED
        write_unlabelled(Path("next-month.csv"), NEXT_MONTH, after, date(2024, 1, 1), days=31)
