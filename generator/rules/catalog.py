"""Every rule of `opgen check`, by code."""

from importlib import import_module
from pkgutil import iter_modules

from generator import rules
from generator.config import Config
from generator.errors import UsageError
from generator.findings import RULES, did_you_mean

__all__ = ["RULES", "check_settings"]

# A module declares its rules when it is imported.
for _module in iter_modules(rules.__path__):
    import_module(f"{rules.__name__}.{_module.name}")


def check_settings(config: Config) -> None:
    """Raises UsageError for an unknown rule, or for lowering an essential one."""
    for code, level in {**config.levels, **dict.fromkeys(config.ignore, "off")}.items():
        if code not in RULES:
            problem = f"no rule is named `{code}`{did_you_mean(code, RULES)}"
        elif RULES[code].is_essential and level != "error":
            problem = f"`{code}` must stay an error, because the output would be wrong"
        else:
            continue
        raise UsageError(f"[tool.opgen] {problem}")
