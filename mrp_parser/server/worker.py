"""The one thread that parses. It takes all waiting requests at once, as the command takes lines."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import NamedTuple

from more_itertools import map_reduce

from mrp_parser.graphs.sentence import Sentence
from mrp_parser.parsing.parser import Parser
from mrp_parser.server.answers import Json, Question


class _Job(NamedTuple):
    sentences: Sequence[Sentence]
    question: Question
    n_best: int | None
    answers: Future[list[Json]]


class Worker:
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        # No daemon, since a process that ends inside ONNX Runtime aborts.
        self._thread = ThreadPoolExecutor(1)

    async def answers(
        self, sentences: Sequence[Sentence], question: Question, n_best: int | None = None
    ) -> list[Json]:
        self._jobs.put(job := _Job(sentences, question, n_best, Future()))
        self._thread.submit(self._take_waiting)
        return await asyncio.wrap_future(job.answers)

    def _take_waiting(self) -> None:
        jobs = [self._jobs.get() for _ in range(self._jobs.qsize())]
        wanted = (job for job in jobs if job.answers.set_running_or_notify_cancel())
        for alike in map_reduce(wanted, lambda job: (job.question.confidence, job.n_best)).values():
            self._finish(alike)

    def _finish(self, jobs: list[_Job]) -> None:
        try:
            self._parse(jobs)
        except Exception as error:
            if len(jobs) == 1:
                jobs[0].answers.set_exception(error)
                return
            for job in jobs:  # so that only the one that caused it fails
                if not job.answers.done():
                    self._finish([job])

    def _parse(self, jobs: list[_Job]) -> None:
        sentences = [sentence for job in jobs for sentence in job.sentences]
        confidence, n_best = jobs[0].question.confidence, jobs[0].n_best
        ranked = iter(self._parser.parse_sentences(sentences, confidence, n_best))
        for job in jobs:
            job.answers.set_result([job.question.answer(next(ranked)) for _ in job.sentences])
