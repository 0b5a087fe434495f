"""The claim check, on its own."""

import pytest

from notebook_core.answering.support import ClaimChecker
from notebook_core.retrieval.passage import Passage

TRIAL = (
    "The trial enrolled 1,200 patients in Oslo. Mortality fell by 18% in the treated group. Dropout was 40%. "
    "The drug did not affect blood pressure. It cost $5.43 million over twelve months. "
    "Aspirin was more effective than heparin. Accuracy of the screening test was 0.784. "
    "Nausea was associated with age, but not with sex. The temperature reached -40 degrees."
)


def check(claim, text=TRIAL, encoders=None, **options):
    return ClaimChecker(encoders).check(claim, [Passage(1, "source:a", 1, "", 0, len(text), text)], **options)


@pytest.mark.parametrize(
    "claim",
    [
        "The trial enrolled 1200 patients.",
        "The trial enrolled 1 200 patients.",
        "The trial enrolled about 1,150 patients.",
        "Mortality decreased by 18 percent.",
        "It cost $5.4 million over 12 months.",
        "It cost $5,430,000.",
        "The screening test had 78.4% accuracy.",
        "No, the drug had no effect on blood pressure.",
        "Heparin was less effective than aspirin.",
        "Nausea was associated with age.",
        "The authors report that 1,200 patients were enrolled and mortality fell by 18%.",
    ],
)
def test_a_faithful_claim_is_matched(claim):
    support = check(claim)
    assert (support.matched, support.reason) == (True, "")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("The trial enrolled 1,020 patients.", "gives 1,200, not 1,020"),
        ("The trial enrolled 1.2 patients.", "not 1.2"),
        ("The trial enrolled 18 patients.", "not 18"),
        ("Mortality fell by 40%.", "gives 18%, not 40%"),
        ("It cost $5.43 billion.", "5.43 billion"),
        ("It cost $5.43 million over six months.", "gives twelve, not six"),
        ("The temperature reached 40 degrees.", "not 40"),
        ("Mortality rose by 18%.", "“fell” where this says “rose”"),
        ("Mortality did not fall in the treated group.", "negation"),
        ("The drug affected blood pressure.", "negation"),
        ("Nausea was associated with sex.", "negation"),
        ("Nausea was not associated with age.", "negation"),
        ("Heparin was more effective than aspirin.", "other way round"),
        ("The trial enrolled 1,200 patients in Bergen.", "names Oslo, not Bergen"),
        ("The sponsor was fined for concealing liver damage.", "does not seem to say"),
        ("Die Sterblichkeit ist in der behandelten Gruppe deutlich gesunken.", "another language"),
    ],
)
def test_an_unfaithful_claim_is_unmatched_with_its_reason(claim, reason, encoders):
    support = check(claim, encoders=encoders)
    assert not support.matched
    assert reason in support.reason


def test_the_reranker_recognises_a_paraphrase(encoders):
    claim = "Roughly 1,200 people were recruited as participants for the Oslo trial."
    assert not check(claim).matched
    assert check(claim, encoders=encoders).matched


def test_a_claim_may_name_its_source():
    claim = "Hansen 2021 enrolled 1,200 patients."
    assert not check(claim).matched
    assert check(claim, names="Hansen 2021").matched


@pytest.mark.parametrize(
    ("text", "faithful", "wrong"),
    [
        ("该试验在奥斯陆招募了412名患者。死亡率下降。", "该试验招募了412名患者。", "该试验招募了421名患者。"),
        (
            "Die Studie umfasste 1.200 Patienten.",
            "Die Studie umfasste 1200 Patienten.",
            "Die Studie umfasste 120 Patienten.",
        ),
        ("Net sales | 5,409 | 4,871", "Net sales were $5.4 billion.", "Net sales were $6.4 billion."),
        ("Sales in FY2019 were flat.", "Sales were flat in 2019.", "Sales were flat in 2018."),
    ],
)
def test_numbers_are_read_in_other_languages_and_tables(text, faithful, wrong):
    assert check(faithful, text).matched
    assert not check(wrong, text).matched


def test_with_no_passage_nothing_is_matched():
    assert not ClaimChecker().check("The trial enrolled 412 patients.", []).matched


@pytest.mark.parametrize(
    ("text", "faithful", "unfaithful"),
    [
        ("The learning rate was 10^-5.", "The learning rate was 1e-5.", "The learning rate was 10^5."),
        ("Wells held 2 × 10^5 cells.", "Wells held 200,000 cells.", "Wells held 2 × 10⁶ cells."),
        ("The index holds 64 vectors[10].", "The index holds 64 vectors.", "The index holds 10 vectors."),
        ("The dose was 5 µg daily.", "The daily dose was 5 μg.", "The dose was 5 mg daily."),
        ("Follow-up lasted 6 weeks.", "There was a 6-week follow-up.", "Follow-up lasted 6 months."),
        ("Cold induced sap production.", "Cold increased sap production.", "Cold reduced sap production."),
        ("Zent is a growth suppressor.", "Zent is a suppressor of growth.", "Zent is a growth promoter."),
        (
            "Survival was higher with Zentrol (P = .11).",
            "Survival was higher with Zentrol.",
            "Survival was significantly higher with Zentrol.",
        ),
    ],
)
def test_powers_marks_units_and_significance_are_told_apart(text, faithful, unfaithful):
    assert check(faithful, text).matched
    assert check(unfaithful, text).conflicts
