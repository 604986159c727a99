"""Tables 1 and 2 of the text-to-graph paper for any model, beside the paper's own figures."""

import argparse
import random

import kgharvest as kg

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--original", required=True, metavar="SPEC")
parser.add_argument("--tuned", required=True, metavar="SPEC")
parser.add_argument("--webnlg", required=True, nargs=2, metavar=("POOL", "TEST"))
parser.add_argument("--kelm", required=True, nargs=2, metavar=("POOL", "TEST"))
parser.add_argument("--sample", type=int, help="texts from each test set (default: all)")
arguments = parser.parse_args()

KEYS = ["g_f1", "t_f1", "g_bs", "ged", "hallucination", "omission", "gm_gbs"]
SHOTS = {"0": (None, 0), "7 WebNLG": (arguments.webnlg[0], 7), "6 KELM": (arguments.kelm[0], 6)}
PAPER = {  # Mistral-7B, by test set, model and shots.
    ("webnlg", "original", "0"): "2.30 3.27 77.87 15.84 20.35 31.31 33.27",
    ("webnlg", "original", "7 WebNLG"): "18.72 28.44 87.54 10.13 17.88 21.14 51.88",
    ("webnlg", "original", "6 KELM"): "7.59 12.45 81.23 16.29 61.16 7.64 26.86",
    ("webnlg", "tuned", "0"): "31.93 44.08 86.89 8.25 13.55 18.27 54.97",
    ("webnlg", "tuned", "7 WebNLG"): "34.68 49.11 91.99 6.69 14.90 14.39 57.72",
    ("webnlg", "tuned", "6 KELM"): "31.37 47.49 91.27 7.51 27.37 8.26 58.40",
    ("kelm", "original", "7 WebNLG"): "5.50 11.35 81.77 13.74 6.72 61.09 28.66",
    ("kelm", "original", "6 KELM"): "12.00 31.08 85.49 10.82 25.50 32.44 38.88",
    ("kelm", "tuned", "0"): "2.17 8.55 78.29 14.35 7.22 56.28 12.88",
    ("kelm", "tuned", "7 WebNLG"): "2.89 9.92 78.42 13.63 6.22 61.00 13.66",
    ("kelm", "tuned", "6 KELM"): "4.00 17.66 84.30 12.50 11.06 48.17 36.22",
}

for test_set in ("webnlg", "kelm"):
    gold = kg.read_corpus(getattr(arguments, test_set)[1])
    gold = random.Random(0).sample(gold, arguments.sample or len(gold))
    rows = []
    for model in ("original", "tuned"):
        for label, (pool, shots) in SHOTS.items():
            spec = getattr(arguments, model)
            predicted = kg.extract(
                gold, extractor="mistral", model=spec, examples=pool, shots=shots
            )
            report = kg.evaluate(predicted, gold, protocol="published")
            rows.append([f"{model}, {label} shots", *(f"{100 * report[key]:.2f}" for key in KEYS)])
            if published := PAPER.get((test_set, model, label)):
                rows.append(["  the paper", *published.split()])
    print(kg.Table([test_set, *KEYS], rows), end="\n\n")
