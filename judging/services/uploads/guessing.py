"""What a file or a column probably is. Every guess is shown, and can be changed, before use."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from judging.services.importing import TABLES
from judging.services.importing.layout import REFERENCE_FILE
from judging.services.importing.reading import NOT_SYSTEMS
from judging.services.uploads.staging import ROLE_FOLDERS
from metrics.formats.tables import column_name

# In place of a column's name: the column holds the outputs of the system that heads it.
SYSTEM_COLUMN = "*"
# Likewise: the column is kept as a field of the documents.
FIELD_COLUMN = "+"
LINE_ROLES = ("source", "reference", "system", "parents")

_TABLE_NAMES = {
    "documents": "document docs articles 文書 記事 原文 文档 文檔 文章",
    "outputs": "output summaries translations 出力 要約 訳文 翻訳 输出 輸出 摘要 译文 譯文",
    "topics": "topic queries トピック 課題 主题 主題",
    "qrels": "grades 適合判定 適合度 相关性 相關性",
    "runs": "run 検索結果 检索结果 檢索結果",
    "limits": "上限 制限 限制",
    "keypoints": "keypoint key_points key-points points 要点 要點",
    "questions": "question quiz 設問 質問 问题 問題 题目 題目",
    "scores": "スコア 得点 得分 分数 分數",
}
# The likeliest first, in case a table has several.
_HEADINGS = {
    "document": "doc id 番号 编号 編號 序号 序號 article segment 文書 記事 文档 文檔 文章 no",
    "title": "headline タイトル 見出し 題名 表題 标题 標題",
    "system": "model システム モデル 手法 系统 系統 模型",
    "topic": "query トピック 課題 主题 主題",
    "condition": "条件 條件 要約率",
    "description": "説明 描述 说明 說明",
    "grade": "relevance 適合度 判定 相关性 相關性 等级 等級",
    "rank": "順位 排名 名次",
    "point": "keypoint 要点 要點",
    "weight": "重み 配点 权重 權重",
    "parent": "親 上位 上级 上級",
    "question": "設問 質問 问题 問題 题目 題目",
    "choices": "options 選択肢 选项 選項",
    "answer": "正解 正答 答案",
    "unit": "単位 单位 單位",
    "limit": "上限 制限 限制",
    "metric": "指標 指标",
    "value": "score 値 スコア 值 得分 分数 分數",
}
_TEXT_HEADINGS = {
    "documents": "source body content article 本文 原文 正文 テキスト 文本 内容 內容 記事 文章",
    "outputs": "output summary translation hypothesis 出力 要約 要約文 訳文 翻訳 输出 輸出 摘要 "
    "译文 譯文 テキスト 文本",
    "keypoints": "content 内容 內容 テキスト 文本",
    "questions": "prompt 問題文 設問文 質問文 题干 題幹 テキスト 文本",
}
_KEY_ENDINGS = ("", "id", "key", "name", "名", "番号", "编号", "編號", "名称", "名稱")


def table_named(name: str) -> str:
    name = column_name(name)
    known = (table for table, others in _TABLE_NAMES.items() if name in others.split())
    return name if name in TABLES else next(known, "")


def role_named(name: str) -> str:
    """The part that a line-aligned file plays, where its name or folder tells."""
    file = PurePosixPath(name.lower())
    stem = file.name.partition(".")[0]
    if file.parent.name in ROLE_FOLDERS:
        return ROLE_FOLDERS[file.parent.name]
    if stem in ("source", "src"):
        return "source"
    return "parents" if stem == "parents" else "reference" * bool(REFERENCE_FILE.fullmatch(name))


def table_with(headings: Sequence[str]) -> str:
    """The table that asks most of these headings."""
    fitting = [
        name
        for name, kind in TABLES.items()
        if set(kind.required) <= set(matched_columns(name, headings))
    ]
    return max(
        fitting, key=lambda name: len(TABLES[name].required) + (name == "outputs") / 2, default=""
    )


def matched_columns(table: str, headings: Sequence[str], *, wide: bool = False) -> list[str]:
    """For each heading: a column of the table, SYSTEM_COLUMN, or "" to leave it out."""
    names = [column_name(heading) for heading in headings]
    known = column_choices(table, wide=wide)
    columns = [name if name in known else "" for name in names]
    bare = [name.replace("_", "").replace("-", "").rstrip(".") for name in names]
    for column in known:
        if column not in columns:
            free = {name: place for place, name in enumerate(bare) if not columns[place]}
            place = next((free[word] for word in _words(table, column) if word in free), None)
            if place is not None:
                columns[place] = column
    is_unnamed = table == "outputs" and "system" not in columns
    is_alone = "text" in columns and all(columns)
    if is_unnamed and {"text", "sentences"}.isdisjoint(names) and not is_alone:
        # Beside other columns, “summary” is as likely a system as any of them.
        columns, wide = [each * (each != "text") for each in columns], True
    if not wide:
        return [each or FIELD_COLUMN * (table == "documents") for each in columns]
    described = {*NOT_SYSTEMS, *_words("documents", "text"), *_words("documents", "title")}
    return [
        column or SYSTEM_COLUMN * (name not in described)
        for name, column in zip(names, columns, strict=True)
    ]


def column_choices(table: str, *, wide: bool) -> list[str]:
    names = [column.name for column in TABLES[table].columns]
    return names + ["topic", "condition"] * (wide and table == "documents")


def _words(table: str, column: str) -> list[str]:
    if column == "text":
        return _TEXT_HEADINGS.get(table, "").split()
    words = [column, *_HEADINGS.get(column, "").split()]
    is_key = column in ("document", "system", "topic", "metric", "point", "question")
    endings = _KEY_ENDINGS if is_key else ("",)
    # “article_id” before “id”, which may only number the rows.
    return [word + ending for ending in reversed(endings) for word in words]
