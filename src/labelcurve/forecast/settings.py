"""The `forecast` params."""

from pydantic import Field

from labelcurve.settings import StrictSettings


class Question(StrictSettings):
    """What is asked of any curve."""

    min_gain: float = Field(0.01, gt=0, lt=1)
    target: float | None = Field(None, gt=0, le=1)
    budget: float | None = Field(None, ge=0, le=1e12)  # money, in the currency of the rate
    minutes_per_report: float = Field(2, ge=0.001, le=1e4)
    hourly_rate: float = Field(100, ge=0.001, le=1e9)

    @property
    def per_report(self) -> float:
        return self.minutes_per_report * self.hourly_rate / 60

    @property
    def affordable(self) -> int | None:
        """The reports that the budget buys."""
        return None if self.budget is None else int(self.budget / self.per_report + 1e-9)

    def hours(self, reports: int) -> float:
        return round(reports * self.minutes_per_report / 60, 1)

    def money(self, reports: int) -> int:
        return round(reports * self.per_report)


class ForecastSettings(Question):
    """Also whom a study's recommendation is for."""

    model: str | None = None  # the deployed model
    test_set: str | None = None  # the first that people labelled, or else the first
    priority: list[str] = Field(default_factory=list)  # every label
