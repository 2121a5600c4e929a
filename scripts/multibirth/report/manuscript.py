"""A draft to submit from: the page's own blocks in a journal's order, and a prompt wherever only an author knows."""

from multibirth.report.blocks import Block, Calculator, Document, Heading, Listing, Paragraph, Prompt, Section
from multibirth.report.references import cited_in
from multibirth.report.sections import associations, babies, methods, rates, twinning
from multibirth.report.sections.cautions import cautions
from multibirth.report.sections.records import counted_sentence
from multibirth.report.sections.wording import sentences
from multibirth.report.strobe import STATEMENT, checklist
from multibirth.results.copy import Results

IN_THE_ABSTRACT = 3  # predictors, and outcomes of babies


def manuscript(results: Results, page: Document) -> Document:
    _, *main = (section for section in page.sections if not section.folded)
    appendices = {section.title: section for section in page.sections if section.folded}
    described = appendices.pop(methods.METHODS).blocks
    described = [*described[: described.index(Heading(methods.REFERENCES))], Paragraph(STATEMENT)]
    cited = cited_in(" ".join(block.text for block in described if isinstance(block, Paragraph)))
    sections = [
        Section("Abstract", _abstract(results)),
        Section("Introduction", [Prompt("Say what is known, why this study was needed, and what it set out to find.")]),
        Section("Methods", [*_setting(results), *described]),
        Section("Results", [block for section in main for block in _as_a_part(section)]),
        Section("Discussion", _discussion(results)),
        Section("Declarations", [Prompt("Give the funding, any competing interests, and who may obtain the records.")]),
        Section("References", list(map(Paragraph, cited))),
        Section("STROBE checklist", checklist(results, page)),
        *(
            Section(f"Supplement: {title[:1].lower()}{title[1:]}", _on_paper(section.blocks), folded=True)
            for title, section in appendices.items()
        ),
    ]
    return Document(page.title, sections, page.banner, page.figures, is_numbered=True)


def _abstract(results: Results) -> list[Block]:
    how = [counted_sentence(results).replace("This report counts", "We studied")]
    found = [rates.overall_sentence(results)]
    if results.study.model:
        how.append(methods.fitted_by(results, cite=False))
        found += associations.clearest_sentences(results, IN_THE_ABSTRACT) or associations.association_sentences(
            results
        )
    else:
        found += rates.difference_sentences(results)[:IN_THE_ABSTRACT]
    found += [twinning.trend_sentence(results), *list(babies.outcome_sentences(results))[:IN_THE_ABSTRACT]]
    return [
        Prompt("Give the authors and their affiliations, and name the design in the title."),
        Heading("Background"),
        Prompt("Give the question in a sentence or two."),
        Heading("Methods"),
        Prompt("Give the design, the place and the dates."),
        Paragraph(sentences(*how)),
        Heading("Results"),
        Paragraph(sentences(*found)),
        Heading("Conclusions"),
        Prompt("Say what these results mean. They are associations, and not causes."),
    ]


def _setting(results: Results) -> list[Block]:
    return [
        Heading("Design and setting"),
        Paragraph(f"Source of the records: {results.study.source}" if results.study.source else ""),
        Prompt(
            "Give the design, the setting and dates, who was eligible, how each variable was recorded, and the "
            "ethical approval."
        ),
    ]


def _discussion(results: Results) -> list[Block]:
    return [
        Prompt("Sum up the main results against the study's aims, and set them beside those of other studies."),
        Heading("Limitations"),
        Paragraph(sentences(*cautions(results))),
        Prompt("Add the biases that the records cannot show, their likely direction, and to whom the results apply."),
    ]


def _as_a_part(section: Section) -> list[Block]:
    """Its own headings go a level down."""
    blocks = [Heading(block.text, 2) if isinstance(block, Heading) else block for block in _on_paper(section.blocks)]
    return [Heading(section.title), *blocks]


def _on_paper(blocks: list[Block]) -> list[Block]:
    """A calculator goes, with the heading and the paragraph that lead to it."""
    gone = {at - back for at, block in enumerate(blocks) if isinstance(block, Calculator) for back in range(3)}
    return [block for at, block in enumerate(blocks) if at not in gone and not isinstance(block, Listing)]
