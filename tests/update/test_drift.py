"""Seeded properties of the drift tests."""

import numpy as np
from invented import invented_rows
from scipy.stats import hypergeom

from labelcurve.evaluation.drift import changed_rates, changed_words, one_per_patient, smaller_tails

TEXTS = [row["text"] for row in invented_rows(600)]


def test_random_halves_rarely_differ_though_each_patient_repeats_their_report():
    chance, alarms = np.random.default_rng(0), 0
    patients = np.repeat(np.arange(1, 151, dtype=np.uint64), 8)
    for _ in range(100):
        own = chance.permutation(len(TEXTS))[patients]  # each patient's one text
        flags = (chance.random((151, 5)) < 0.2)[patients]
        is_new = (chance.random(151) < 0.5)[patients]
        keys = chance.integers(2**63, size=len(patients), dtype=np.uint64)
        halves = [np.flatnonzero(is_new), np.flatnonzero(~is_new)]
        sides = [rows[one_per_patient(keys[rows], patients[rows])] for rows in halves]
        words = changed_words(*([TEXTS[at] for at in own[rows]] for rows in sides))
        alarms += bool(words) or changed_rates(*(flags[rows] for rows in sides)).any()
    assert alarms <= 5


def test_a_new_heading_or_a_new_order_of_sections_is_drift():
    earlier = [f"FINDINGS: {text}\nIMPRESSION: As above." for text in TEXTS[:300]]
    renamed = [f"FINDINGS: {text}\nOPINION: As above." for text in TEXTS[300:330]]
    turned = [f"IMPRESSION: As above.\nFINDINGS: {text}" for text in TEXTS[300:330]]
    assert changed_words(earlier, renamed) == [("impression:", 1, 0), ("opinion:", 0, 1)]
    assert changed_words(earlier, turned)


def test_a_new_month_and_year_are_no_drift():
    earlier = [f"Monday 3 March 2024. {text}" for text in TEXTS[:300]]
    assert not changed_words(earlier, [f"Friday 9 May 2025. {text}" for text in TEXTS[300:]])


def test_a_rate_has_changed_only_if_that_is_beyond_chance_and_large():
    def flags(count, *rates):
        return np.arange(count)[:, None] < count * np.array(rates)

    changed = changed_rates(flags(5000, 0.1, 0.5, 0.99), flags(5000, 0.2, 0.55, 0.9))
    assert changed.tolist() == [True, False, True]
    assert not changed_rates(flags(30, 0.1), flags(30, 0.2)).any()


def test_the_tails_are_scipys():
    chance = np.random.default_rng(0)
    for n_before, n_after in ((20, 20), (2000, 35), (300, 2000)):
        before, after = (chance.integers(n + 1, size=20) for n in (n_before, n_after))
        peer = hypergeom(n_before + n_after, before + after, n_after)
        expected = np.minimum(peer.cdf(after), peer.sf(after - 1))
        assert np.allclose(smaller_tails(before, n_before, after, n_after), expected, atol=1e-200)


def test_the_sample_has_the_first_key_of_each_of_the_first_patients(monkeypatch):
    monkeypatch.setattr("labelcurve.evaluation.drift.MOST_COMPARED", 3)
    keys, patients = np.array([[9, 8, 4, 6, 5], [2, 2, 0, 7, 3]], dtype=np.uint64)
    assert one_per_patient(keys, patients).tolist() == [1, 2, 4]
    assert not len(one_per_patient(keys[:0], patients[:0]))
