"""Dtypes, metas, kernel keys and stored arrays. They know no op."""
