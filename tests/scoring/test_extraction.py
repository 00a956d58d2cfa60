import pytest

from scoring import extract, score


@pytest.mark.parametrize(
    ("response", "answer"),
    [
        (r"First $\boxed{g}$, but in truth $\boxed{\frac{g}{2}}$.", r"\frac{g}{2}"),
        (r"So \boxed{a}. I put it in \boxed{} as asked.", "a"),
        (r"So \boxed{a}. The format is \boxed{...}.", "a"),
        (r"So \boxed{a}. Checking: \boxed{\frac{a}{", "a"),
        (r"\boxed {\left\{a\right.}", r"\left\{a\right."),
        (r"\boxed{x=\boxed{a}}", "a"),
        (r"\fbox{$a$}", "$a$"),
        (r"$\boxed{a}$ or $\boxed{b}$", r"a \text{ or } b"),
        (r"<think>\boxed{a}</think>\boxed{b}", "b"),
        (r"The final answer is $a$. So \boxed{b}", "b"),
        (r"Thus the final answer is $\frac{g}{2}$. I hope it is correct.", r"$\frac{g}{2}$"),
        ("Work.\n\n**Final Answer:** $v = 0.5 g t$", "$v = 0.5 g t$"),
        ("Work.\n\n**Final answer: 2*g*h**", "2*g*h"),
        ("Work.\n### Final Answer\n\\[\nv = gt\n\\]\nwhere g is gravity.", "\\[\nv = gt\n\\]"),
        ("Final answer: the speed at the bottom is\n$$v=gt$$", "$$v=gt$$"),
        ("The answer is 3.5 m. Thanks.", "3.5 m"),
        ("ANSWER: B", "B"),
        ("推导如上。答案：$mg$。", "$mg$"),
        ("Work. <answer> a+b </answer>", "a+b"),
        ("\\[ v = gt \\]", "\\[ v = gt \\]"),
        ("mg/2", "mg/2"),
        ("Work.\nThe answer is $a$.\nOr $b$.", "$a$.\nOr $b$"),
        ("## Answer\n$a$", "$a$"),
        ("Explanation: energy.\nExact Answer: $a$\nConfidence: 90%", "$a$"),
        ("Final answer:\n- $v = a$", "$v = a$"),
        ("Final answer:\n- $a$ if smooth\n- $b$ if rough", "$a$ if smooth; $b$ if rough"),
        ("Final answer:\n$$a$$\n$$b$$", "$$a$$\n$$b$$"),
        ("The answer is:\n```latex\n\\sqrt{a}\n```", r"\sqrt{a}"),
        ("The answer is $a$.\nNote that it does not depend on mass.", "$a$"),
        ("The speed is $a$.", "The speed is $a$"),
        ("由机械能守恒得。\n答：速度为 $a$。", "速度为 $a$"),
        ("【答案】$a$", "$a$"),
        ('```json\n{"steps": "…", "final_answer": "\\\\sqrt{a}"}\n```', r"\sqrt{a}"),
        (r'{"answer": "\sqrt{a}"}', r"\sqrt{a}"),
        ("So <|begin_of_box|>a<|end_of_box|>.", "a"),
        (r"[THINK]\boxed{a}[/THINK]Answer: $b$", "$b$"),
        (r"<|channel|>analysis<|message|>\boxed{a}<|end|><|channel|>final<|message|>Answer: $b$", "$b$"),
        (r"\boxed{a}, formatted as \boxed{your answer}", "a"),
        (r"$\boxed{a}$ (if it rolls) or $\boxed{b}$", r"a \text{ or } b"),
        (r"$\boxed{a}$. Wait, that is wrong. Final answer: $b$", "$b$"),
        (r"$\boxed{a}$. Final answer: $a$, as above", "a"),
        (r"$v = -\boxed{5}\times10^{3}$", r"-(5)\times10^{3}"),
    ],
)
def test_finds_the_final_answer(response, answer):
    assert extract(response) == answer


@pytest.mark.parametrize(
    "response",
    [
        "",
        "  \n",
        "I cannot solve this problem.",
        "Sorry",
        "If the answer is $mg$ then energy is conserved.",
        "抱歉，我无法回答。",
        "[No completed answer: configured generation limit exhausted.]",
        r"The force is $mg$, and so the work is $mgh$, which gives",
        r"The final answer is $\boxed{\frac{g}{",
        r"The final answer is $\frac{g}{",
        "The final answer is",
        r"<think>Perhaps \boxed{mg}, let me check",
        r"<think>\boxed{mg}</think>I am not sure.",
        "The answer is $mg$. Wait, that ignores the",
        "The answer is $mg$.\n" + "Now the second stage goes on for a long while. " * 20,
    ],
)
def test_a_reply_without_one_is_no_answer(response):
    assert extract(response) is None
    result = score("mg", response=response)
    assert (result.verdict, result.eed) == ("no_answer", 0)


def test_two_boxed_alternatives_are_not_correct():
    assert score("b", response=r"Either $\boxed{a}$ or $\boxed{b}$.").verdict == "unreadable"


def test_a_prediction_is_preferred_to_a_response():
    assert score("a", "a", response=r"\boxed{b}").verdict == "correct"
    assert score("b", "", response=r"\boxed{b}").answer == "b"
