"""Which items of the STROBE statement a draft covers, and which remain its author's."""

from multibirth.report.blocks import Block, Document, Paragraph, Table
from multibirth.results.copy import Results

STATEMENT = "A checklist sets this report against the STROBE statement (von Elm and others 2007)."


def checklist(results: Results, page: Document) -> list[Block]:
    def shown(*captions: str) -> str:
        return ", ".join(block.label for block in page.numbered if block.caption.startswith(captions))

    flow, missing = shown("From the rows read", "Every row"), shown("Missing values")
    characteristics, modification = shown("Characteristics"), shown("Effect modification")
    ratios = shown("Crude and adjusted", "Risk ratios", "Regression of", "Babies of multiple births")
    absolute = shown("Predicted chance", "Average marginal", "The risk of each outcome")
    checks = shown("Tests of fit", "Estimates from complete cases", "AUC corrected", "The links compared")
    has_model, design = bool(results.study.model), results.design
    # Each with where the draft covers it, and what is left to do. An item with no place is all the author's.
    items = {
        "1a. Design in the title": ("", "Name the design."),
        "1b. Abstract": ("Abstract", "Add the background, the setting and the conclusions."),
        "2. Background": ("", "Write it."),
        "3. Objectives": ("", "State them, with any hypothesis set beforehand."),
        "4. Study design": ("", "Describe it."),
        "5. Setting": ("", "Give the places and dates."),
        "6. Participants": (flow, "Say who was eligible, and how they were chosen or matched."),
        "7. Variables": ("Methods", "Say which are exposures, and which confounders."),
        "8. Measurement": ("", "Say how each variable was recorded."),
        "9. Bias": ("", "Say what was done about it."),
        "10. Study size": ("", "Say how it came about."),
        "11. Numeric variables": ("Methods" if has_model else "", "Give the reason for any bands."),
        "12a. Statistical methods": ("Methods", ""),
        "12b. Subgroups and interactions": (
            "Methods" if modification else "",
            "" if modification else "Say if none were examined.",
        ),
        "12c. Missing data": ("Methods", ""),
        "12d. Sampling or matching": (
            "Methods" if design.has_robust_errors or not design.gives_rates else "",
            "Say if anything else bears on it.",
        ),
        "12e. Sensitivity analyses": (checks, "Say which were planned."),
        "13a. Numbers at each stage": (flow, "Add those who never reached the records."),
        "13b. Reasons for exclusion": (flow, ""),
        "13c. Flow diagram": (shown("From the rows read"), ""),
        "14a. Characteristics": (characteristics, ""),
        "14b. Missing values": (missing, ""),
        "15. Outcome data": (characteristics, ""),
        "16a. Crude and adjusted estimates": (ratios, "Say why these confounders were chosen."),
        "16b. Bounds of categories": (characteristics, ""),
        "16c. Absolute risks": (
            absolute or characteristics * design.gives_rates,
            "" if design.gives_rates or absolute else "The design gives none.",
        ),
        "17. Other analyses": (
            ", ".join(filter(None, [modification, checks])),
            "" if modification or checks else "Report any.",
        ),
        "18. Key results": ("", "Sum them up."),
        "19. Limitations": ("Discussion", "Add what the records cannot show."),
        "20. Interpretation": ("", "Write it."),
        "21. Generalisability": ("", "Discuss it."),
        "22. Funding": ("", "Declare it."),
    }
    rows = [[item, where or "Not covered", left or "Nothing"] for item, (where, left) in items.items()]
    header = ["Item", "In this draft", "Left to the author"]
    lead = "The items are those common to cross-sectional, case-control and cohort studies. A cohort adds follow-up."
    return [Paragraph(lead), Table("", header, rows, text_columns=3)]
