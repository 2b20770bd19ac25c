"""Scores of scripts that are written without spaces. The sample texts are model-written."""

import pytest
import sacrebleu

from metrics import score
from metrics.automatic.scoring import explain

# A reference, a near copy of it, and a text about something else.
TEXTS = {
    "th": (
        "เมื่อวานน้องสาวไปซื้อผลไม้สดที่ตลาดใกล้บ้าน",
        "เมื่อวานน้องสาวไปซื้อผลไม้ที่ตลาดใกล้บ้าน",
        "รถไฟออกจากสถานีตอนเช้า",
    ),
    "lo": (
        "ມື້ວານນ້ອງສາວໄປຊື້ໝາກໄມ້ສົດຢູ່ຕະຫຼາດໃກ້ເຮືອນ",
        "ມື້ວານນ້ອງສາວໄປຊື້ໝາກໄມ້ຢູ່ຕະຫຼາດໃກ້ເຮືອນ",
        "ລົດໄຟອອກຈາກສະຖານີຕອນເຊົ້າ",
    ),
    "km": (
        "ម្សិលមិញប្អូនស្រីទៅទិញផ្លែឈើស្រស់នៅផ្សារជិតផ្ទះ",
        "ម្សិលមិញប្អូនស្រីទៅទិញផ្លែឈើនៅផ្សារជិតផ្ទះ",
        "រថភ្លើងចេញពីស្ថានីយពេលព្រឹក",
    ),
    "my": ("မနေ့ကညီမလေးအိမ်နားကဈေးမှာသစ်သီးအသစ်ဝယ်ခဲ့တယ်", "မနေ့ကညီမလေးအိမ်နားကဈေးမှာသစ်သီးဝယ်ခဲ့တယ်", "ရထားဘူတာမှထွက်သွားပြီ"),
    "bo": (
        "ཁ་སང་ངའི་སྲིང་མོས་ཁྲོམ་ནས་ཤིང་ཏོག་གསར་པ་མང་པོ་ཉོས་སོང",
        "ཁ་སང་ངའི་སྲིང་མོས་ཁྲོམ་ནས་ཤིང་ཏོག་མང་པོ་ཉོས་སོང",
        "མེ་འཁོར་ཞོགས་པར་ཐོན",
    ),
    "yue": (
        "琴日我細妹去屋企附近嘅街市買咗好多新鮮生果",
        "琴日我細妹去屋企附近嘅街市買咗好多生果",
        "火車朝早開出",
    ),
    "ii": ("ꀀꀁꀂꀃꀄꀅꀆꀇꀈꀉꀊꀋꀌꀍꀎꀏ", "ꀀꀁꀂꀃꀄꀅꀆꀇꀈꀉꀊꀋꀍꀎꀏ", "ꁀꁁꁂꁃꁄꁅ"),
    "jv-Java": ("ꦲꦤꦕꦫꦏꦢꦠꦱꦮꦭꦥꦝꦗꦪꦚꦩ", "ꦲꦤꦕꦫꦏꦢꦠꦱꦮꦭꦥꦝꦪꦚꦩ", "ꦒꦧꦛꦔꦒꦧ"),
}
METRICS = ("bleu", "chrf", "nist", "entropy", "rouge1", "rouge2", "rougel", "rougelsum", "cosine")


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("tag", TEXTS)
def test_a_near_copy_scores_well_by_every_metric(tag, is_named):
    reference, near, far = TEXTS[tag]
    scores = score(
        {"same": [reference], "near": [near], "far": [far]},
        [reference],
        METRICS,
        language=tag if is_named else "en",
        background=[reference, far, "a third text"],
    )
    for metric in METRICS:
        same, near_score, far_score = (scores.value(n, metric) for n in ("same", "near", "far"))
        assert far_score < near_score < same, metric
        assert near_score > 0.6 * same, metric
    expected = sacrebleu.corpus_bleu([near], [[reference]], tokenize="char").score
    assert scores.value("near", "bleu") == pytest.approx(expected)
    assert "tokenize=char" in scores.by_system()[0].signature
    assert not (is_named and scores.warnings)


def test_where_only_some_texts_lack_spaces_both_kinds_are_scored():
    reference, near, _far = TEXTS["th"]
    references = ["The cat sat on the red mat."] * 3 + [reference]
    outputs = ["The cat sat on the mat."] * 3 + [near]
    scores = score(outputs, references, ["bleu", "rouge2", "entropy"], language="en")
    assert all(row.value > 0.5 for row in scores.by_item())
    english = sacrebleu.sentence_bleu(outputs[0], references[:1]).score
    assert next(scores.by_item()).value == pytest.approx(english)
    assert "tokenize=mixed" in scores.by_system()[0].signature


def test_a_stray_line_leaves_the_usual_tokens():
    references = ["The cat sat on the mat."] * 30 + ["猫がいる"]
    bleu, rouge = score(references, references, ["bleu", "rouge1"], language="en").by_system()
    assert "tokenize=13a" in bleu.signature
    assert "tokenize=ascii" in rouge.signature


def test_rouge_sees_other_letters_that_were_called_english():
    [row] = score(["Кот спит дома"], ["Кот спит тут"], "rouge1", language="en").by_system()
    assert row.value == pytest.approx(2 / 3)


def test_a_space_of_no_width_breaks_no_fragment():
    scores = score(["ทะเลสวยมาก"], ["ทะเล\u200bสวย\u200bมาก"], "entropy", language="th")
    assert scores.value("system", "entropy") == 1
    assert "U+200B" in str(scores.warnings[0])
    [fragment] = explain("ทะเล\u200bสวย", "ทะเลสวย", "entropy", language="th").fragments
    assert fragment.text == "ทะเล\u200bสวย"


def test_a_thai_extract_is_matched_by_what_stands_between_its_spaces():
    first, _near, second = TEXTS["th"]
    scores = score([f"{first} ทะเลสวยมาก"], [f"{first} {second}"], "coincidence", language="th")
    assert scores.value("system", "coincidence") == 0.5
