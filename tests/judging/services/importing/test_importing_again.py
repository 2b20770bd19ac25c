from judging.models import Campaign, Document, ImportedScore, Output, System
from judging.services.importing import Counts

OUTPUTS = "system,document,text\na,d1,Cats.\na,d2,Rain.\n"
SCORES = "system,document,metric,value\na,d1,m,1\na,d2,m,2\n"


def revision():
    return Campaign.objects.get().revision


def test_the_same_files_change_nothing(load):
    settings = '[[baselines]]\nmethod = "full"\n[studies.s]\nprotocol = "relevance"'
    load(settings, outputs=OUTPUTS, scores=SCORES)
    report = load(settings, outputs=OUTPUTS, scores=SCORES)
    assert (report.changed, report.warnings, revision()) == (False, [], 1)
    assert report.counts["baselines"] == Counts(unchanged=2)


def test_new_rows_alone_are_added_to_what_is_stored(load, texts):
    load(outputs=OUTPUTS)
    report = load(None, None, outputs="system,document,text\nb,d1,New.\n")
    assert report.counts["outputs"] == Counts(added=1)
    assert (len(texts("a")), texts("b"), revision()) == (2, {"d1": "New."}, 2)
    assert list(System.objects.values_list("key", "position")) == [("a", 1), ("b", 2)]


def test_a_changed_text_needs_update(load, refused, texts):
    load(outputs=OUTPUTS)
    before = Output.objects.get(document__key="d1").pk
    changed = OUTPUTS.replace("Cats.", "Dogs. Two.") + "b,d1,New.\n"
    (problem,) = refused(outputs=changed)
    assert (problem.row, problem.column, "--update" in problem.remedy) == (2, "text", True)
    assert (texts("a")["d1"], texts("b")) == ("Cats.", {})

    report = load(outputs=changed, update=True)
    assert report.counts["outputs"] == Counts(added=1, updated=1, unchanged=1)
    output = Output.objects.get(pk=before)
    assert (output.text, output.sentence_spans, revision()) == ("Dogs. Two.", [[0, 5], [6, 10]], 2)


def test_a_column_that_the_file_lacks_keeps_its_stored_values(load):
    load()
    load("", "document,text\nd2,New.\n", update=True)
    assert Document.objects.values_list("title", "text").get(key="d2") == ("Rain", "New.")


def test_a_whole_table_sets_the_order_and_a_part_goes_to_the_end(load):
    def order_after(keys, **options):
        report = load("", "document,text\n" + "".join(f"{key},x\n" for key in keys), **options)
        return "".join(Document.objects.values_list("key", flat=True)), len(report.warnings)

    assert order_after("ac") == ("ac", 0)
    assert order_after("abc") == ("abc", 0)
    assert order_after("0") == ("abc0", 0)
    assert order_after("0abc") == ("abc0", 1)
    assert order_after("0abc", update=True) == ("0abc", 0)


def test_changed_splitting_needs_update_and_splits_everything_again(load, refused):
    load(outputs="system,document,text\na,d1,One. Two.\n")
    (problem,) = refused('sentences = "lines"')
    assert "“sentences” is stored as “auto”" in problem.cause
    load('sentences = "lines"', None, update=True)
    assert Document.objects.get(key="d2").sentence_spans == [[0, 22]]
    assert Output.objects.get().sentence_spans == [[0, 9]]


def test_a_name_changes_freely_and_a_rate_is_removed_only_on_request(load):
    load('rate = 0.5\nunit = "sentence"')
    (warning,) = load('name = "Renamed"').warnings
    assert "the stored one stays" in warning.cause
    assert Campaign.objects.values_list("name", "rate").get() == ("Renamed", 0.5)
    load('rate = ""', update=True)
    assert Campaign.objects.values_list("name", "rate").get() == ("Renamed", None)


def test_a_reference_stays_one_unless_updating(load):
    load('references = ["a"]', outputs=OUTPUTS)
    assert len(load("references = []").warnings) == 1
    assert System.objects.get().is_reference
    load("references = []", update=True)
    assert not System.objects.get().is_reference


def test_an_extract_whose_document_changes_keeps_its_text(load):
    load(outputs="system,document,sentences\na,d2,1\nb,d2,2\n")
    (warning,) = load("", "document,text\nd2,It rained. It snowed.\n", update=True).warnings
    assert "lose their sentence numbers: 1, such as b / d2" in warning.cause
    rows = Output.objects.values_list("text", "sentence_numbers")
    assert list(rows) == [("It rained.", [1]), ("It stopped.", [])]


def test_the_score_of_a_changed_text_is_removed(load):
    load(outputs=OUTPUTS, scores=SCORES)
    report = load(outputs=OUTPUTS.replace("Cats", "Dogs"), update=True)
    assert report.counts["scores"] == Counts(removed=1)
    assert ImportedScore.objects.get().value == 2


def test_an_old_score_given_again_for_a_new_text_is_questioned(load):
    load(outputs=OUTPUTS, scores=SCORES)
    (warning,) = load(outputs=OUTPUTS.replace("Cats", "Dogs"), scores=SCORES, update=True).warnings
    assert "the same although their outputs changed: 1, such as a / d1 / m" in warning.cause


def test_a_metrics_direction_turns_for_all_its_scores(load, refused):
    load(outputs=OUTPUTS, scores=SCORES)
    turned = "system,document,metric,value,higher_is_better\na,d1,m,1,no\n"
    assert len(refused(scores=turned)) == 1
    assert load(scores=turned, update=True).changed
    assert list(ImportedScore.objects.values_list("higher_is_better", flat=True)) == [False, False]


def test_a_conflict_with_a_stored_study_is_reported_beside_the_others(load, refused):
    study = '[studies.s]\nprotocol = "relevance"\nseed = '
    load(study + "1").campaign.studies.update(seed=5)
    problems = refused(study + "2", outputs="system,document,text\na,d9,x\n")
    assert [each.file for each in problems] == ["outputs.csv", "campaign.toml, [studies.s]"]
