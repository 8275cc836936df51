from streamlit.testing.v1 import AppTest


def test_a_remedys_command_is_code_and_users_text_stays_text():
    def screen():
        from core.errors import InputError
        from pages.widgets.shared.text import show_problem

        remedy = "Run `python launch.py install text`, or take `a *b*`."
        show_problem(InputError("File", "It has `x`.", remedy))

    (error,) = AppTest.from_function(screen).run().error
    assert error.value.startswith(r"File\: It has \`x\`\. Run `python launch.py install text`\,")
    assert error.value.endswith(r"\`a \*b\*\`\.")
