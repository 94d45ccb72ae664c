import pytest
from helpers import pipeline
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def de():
    return pipeline("de")


@pytest.fixture(scope="session")
def tr():
    return pipeline("tr")


@pytest.fixture(autouse=True)
def no_local_data(monkeypatch):
    monkeypatch.delenv("DEPPARSE_DATA", raising=False)
