"""Writes sets of invented reports of other kinds, in the form that abstraction.py reads.

    python benchmarks/abstraction_invented.py FOLDER

The sentences are model-written and few, so the sets show faults but do not estimate accuracy.
"""

import random
import sys
from pathlib import Path

import pandas as pd
import yaml

REPORTS = 300
WORDS = ("no", "one", "two", "three", "four", "five", "six")


def number(description, **keys):
    return {"description": description, "type": "number", **keys}


def ultrasound(rng):
    side, other = rng.sample(["left", "right"], 2)
    size = rng.randint(8, 45)
    less, earlier = rng.randint(3, size - 2), size + rng.choice([-3, -2, 2, 4])
    lobe = rng.randint(40, 60)
    nodule = [
        f"In the {side} lobe is a solid nodule of {size / 10} x {less / 10} cm.",
        f"Dominant {side} nodule: {less} x {size} mm (previously {less} x {earlier} mm).",
        f"A hypoechoic nodule lies in the lower pole on the {side}. It measures {size} mm.",
        f"Nodule 1\nLocation: {side} mid\nSize: {size / 10} cm\nPrior size: {earlier / 10} cm",
        f"The {side}-sided nodule was {earlier} mm in May and is {size} mm today.",
    ]
    second = [
        f"No nodule in the {other} lobe.",
        f"A smaller {less} mm nodule is seen on the {other}.",
        f"The {other} lobe holds a {rng.randint(3, 50)} mm simple cyst.",
    ]
    lines = [rng.choice(nodule), rng.choice(second), f"A {other} neck node measures {less + 1} mm."]
    head = f"Right lobe: {lobe / 10} x 1.8 x 1.5 cm.\nLeft lobe: {(lobe - 3) / 10} x 1.6 x 1.4 cm."
    advice = "Sampling is advised for nodules of 2.5 cm or more."
    text = "\n".join([f"INDICATION: {other} neck lump.", "FINDINGS:", head, *rng.sample(lines, 3)])
    return {"text": f"{text}\n{advice}", "side": side, "size": size}


def echo(rng):
    fraction, grade = 5 * rng.randint(4, 13), rng.choice(["trace", "mild", "moderate", "severe"])
    earlier, other = fraction + rng.choice([-10, 10]), rng.choice(["trace", "mild", "moderate"])
    ejection = [
        f"LVEF {fraction}%.",
        f"Ejection fraction by Simpson's method is {fraction} % (normal 52-72%).",
        f"EF (biplane): {fraction}",
        f"The EF has changed from {earlier}% to {fraction}%.",
        f"LV function: estimated ejection fraction {fraction}%; it was {earlier}% in 2019.",
    ]
    mitral = [
        f"There is {grade} mitral regurgitation.",
        f"Mitral valve: mildly thickened leaflets, {grade} regurgitation.",
        f"{grade.title()} MR and {other} TR.",
        f"Mitral regurgitation is {grade}. Mild mitral annular calcification.",
    ]
    lines = [rng.choice(ejection), rng.choice(mitral), f"{other.title()} aortic regurgitation."]
    lines += [f"RV fractional area change {rng.randint(25, 50)}%.", "Left atrium severely dilated."]
    lines += [f"RVEF {rng.randint(35, 60)}%.", f"Heart rate {rng.randint(50, 99)}, BP 128/76."]
    return {"text": "\n".join(rng.sample(lines, 7)), "ef": fraction, "regurgitation": grade}


def letter(rng):
    creatinine, a1c = rng.randint(6, 39) / 10, rng.randint(50, 120) / 10
    kidney = [
        f"Na 139, K 4.{rng.randint(0, 9)}, BUN {rng.randint(9, 40)}, Cr {creatinine}, glucose 104.",
        f"Creatinine {creatinine} mg/dL (0.6-1.2), calcium 9.1 mg/dL.",
        f"Her creatinine is {creatinine} today, against a baseline of 0.5.",
        f"CREATININE    {creatinine}    mg/dL    0.60 - 1.30\nUREA    31    mg/dL    7 - 25",
    ]
    sugar = [f"HbA1c {a1c}%.", f"A1c is {a1c}, goal <7%.", f"Hb 13.1, HbA1c: {a1c} %, sats 97%."]
    lines = [rng.choice(kidney), rng.choice(sugar), f"Metformin {rng.choice([500, 850])} mg daily."]
    lines += [f"Creatinine clearance {rng.randint(20, 90)} ml/min.", "Weight is down 5%."]
    return {"text": "\n".join(rng.sample(lines, 5)), "creatinine": creatinine, "hba1c": a1c}


def colonoscopy(rng):
    places = rng.sample(["caecum", "transverse colon", "sigmoid", "rectum"], rng.randint(0, 3))
    counts, lines = [rng.randint(1, 4) for _ in places], []
    for place, count in zip(places, counts, strict=True):
        size = rng.randint(3, 12)
        one = [f"A {size} mm polyp was found in the {place}.", f"{place.title()}: one flat polyp."]
        several = [
            f"{WORDS[count].title()} sessile polyps, 2 to {size} mm, were found in the {place}.",
            f"{place.title()}: {count} polyps, removed by cold snare.",
        ]
        lines.append(rng.choice(one if count == 1 else several))
    if len(places) > 1 and rng.random() < 0.4:
        lines.append(f"IMPRESSION: A total of {sum(counts)} polyps.")
    head = f"HISTORY: {WORDS[rng.randint(2, 6)]} polyps in 2018.\nFINDINGS: Preparation 8/9."
    text = "\n".join([head, *(lines or ["No polyps were seen."]), "Repeat in 3 years."])
    return {"text": text, "polyps": sum(counts)}


SETS = {
    ultrasound: {
        "side": {"description": "the side of the largest nodule", "choices": ["left", "right"]},
        "size": number("the greatest dimension of the largest nodule", unit="mm"),
    },
    echo: {
        "ef": number("the left ventricular ejection fraction", unit="%"),
        "regurgitation": {
            "description": "the severity of mitral regurgitation",
            "choices": ["trace", "mild", "moderate", "severe"],
            "ordered": True,
        },
    },
    letter: {
        "creatinine": number("the serum creatinine", unit="mg/dl"),
        "hba1c": number("the HbA1c", unit="%"),
    },
    colonoscopy: {"polyps": number("the number of polyps found")},
}


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for write, findings in SETS.items():
        rng, path = random.Random(0), folder / f"{write.__name__}.yaml"
        table = pd.DataFrame([write(rng) for _ in range(REPORTS)])
        table["half"] = ["pool", "test"] * (REPORTS // 2)
        table.to_csv(path.with_suffix(".csv.gz"), index_label="id")
        path.write_text(yaml.safe_dump({"findings": findings}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
