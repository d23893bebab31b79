from tests.support.fixtures import program, scratch_tables, traced  # noqa: F401
