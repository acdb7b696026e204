from support import run_examples


def test_the_manuals_examples_print_what_it_says(tmp_path):
    run_examples("# Python", tmp_path)
