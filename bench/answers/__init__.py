"""Questions about six public repositories, and whether a model's first calls answer them.

The questions, their deciding lines and `first-calls.json` are model-written. The model that wrote
the calls had seen only the questions and the tools' descriptions. Odd numbers were used to tune
the answers' text, and even numbers were held out.
"""
