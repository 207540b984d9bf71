"""The workspace's jobs: starting one, and on every page their progress and how they ended."""

import streamlit as st

from camebench_core.grading.judge.job import JudgeJob
from camebench_core.llm.job import Job
from camebench_core.problems import Level, counted
from camebench_core.services.reader_jobs import AnswerJob, AskAgainJob
from pages.render import view
from pages.render.remedies import explained
from pages.state import url
from pages.state.memo import per_tab
from pages.state.shared import shared


def start_job(job: Job, key: str, owner: str) -> None:
    shared().job_links[job] = _watched()[job] = url.links()
    shared().jobs.add(job, key, owner)
    job.wait(0.3)  # a job with nothing to send needs no progress bar


def job_panel() -> None:
    """Nothing at all while there is no job. How one ended is shown until the user moves to another page."""
    _collect()
    if _watched() or _outcomes():
        st.fragment(_draw, run_every=0.5 if _watched() else None)()


def _draw() -> None:
    _collect()
    if not _watched() and not _outcomes():
        return
    with st.container(key="jobs"):
        for job in _watched():
            job_progress(job)
        if _outcomes():
            with st.container(horizontal=True, vertical_alignment="center"):
                view.show_template("job_outcomes", outcomes=_outcomes())
                st.button("Dismiss", on_click=_outcomes().clear)


def _collect() -> None:
    """Only the page that started a job is redrawn for its result: elsewhere that would interrupt the user."""
    watched = _watched()
    for job in dict.fromkeys((*watched, *shared().jobs.jobs)):
        if not job.wait(0):
            watched.setdefault(job, None)
            continue
        shared().jobs.collect(job)
        started, links = watched.pop(job, None), shared().job_links.get(job)
        result = _result(job, links) if links else None
        is_here = started is not None and started.query == url.links().query and started.page == url.links().page
        link = links.here(**result) if links and result is not None and not is_here else ""
        _outcomes().append((*_outcome(job), link))
        if is_here and result:
            url.go(result)
        if is_here:
            st.rerun()


def job_progress(job: Job, place: str = "page") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(view.render("job_progress", job=job))
        st.button("Cancel", key=f"cancel-{place}-{id(job)}", on_click=job.cancel, disabled=job.cancelled)


def dismiss(job: Job) -> None:
    """For a job whose end a dialog has shown."""
    shared().jobs.collect(job)
    _watched().pop(job, None)


def _watched() -> dict[Job, url.Links | None]:
    """The jobs that this tab has shown, with the page on which it started them."""
    return per_tab("watched-jobs", dict)


def _outcomes() -> list[tuple[str, Level, str]]:
    return per_tab("job-outcomes", list, url.links().page)


def _result(job: Job, started_on: url.Links) -> dict[str, url.Change] | None:
    """The change to the URL that shows what the job made, if it made anything."""
    if isinstance(job, JudgeJob) and (len(job.finished) > job.failed or not job.requests):
        return {"grader": job.grader_id}
    if isinstance(job, AnswerJob) and job.run_id:
        dropped: dict[str, url.Change] = dict.fromkeys(started_on.query.keys() - {"data"})
        return dropped | {"run": job.run_id, "baseline": job.source.id}
    return {} if isinstance(job, AskAgainJob) and not job.refusal and not job.cancelled else None


def _outcome(job: Job) -> tuple[str, Level]:
    if job.refusal:
        return f"{job.title}: {explained(job.refusal)}", "error"
    nouns = ("verdict", "verdicts") if isinstance(job, JudgeJob) else ("reply", "replies")
    done = f"{len(job.finished) - job.failed:,} of {counted(job.requests, *nouns)} arrived."
    if not job.failed and not job.cancelled:
        return f"{job.title}: done. {done if job.requests else 'Nothing had to be sent.'}", "info"
    reasons = "; ".join(f"{count} × {reason}" for reason, count in job.failures.most_common(3))
    failed = f" {job.failed:,} failed ({reasons})." if job.failed else ""
    return f"{job.title}: {'cancelled. ' * job.cancelled}{done}{failed} Start it again to ask for the rest.", "warning"
