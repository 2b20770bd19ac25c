from judging.models import Question

QUESTIONS = [
    ("length", "How long is it?", ["Brief", "Long", "Endless", "Unknown"], "Brief"),
    ("kind", "What is it?", ["A story", "A poem"], "A story"),
]


def prepare(campaign):
    Question.objects.bulk_create(
        Question(document=document, key=key, text=text, choices=choices, answer=answer)
        for document in campaign.documents.filter(questions=None)
        for key, text, choices, answer in QUESTIONS
    )
    return {}
