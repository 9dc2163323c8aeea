"""Choosing what goes in a bundle. A source goes whole, so it must be one that the recipient may see."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version

from tieout.evidence.quotes import Evidence
from tieout.policy import approvals, people, resources
from tieout.policy.findings import REDACTED, Finding, Sources
from tieout.policy.people import Actor
from tieout.policy.personal_data import personal_data_in
from tieout.policy.promises import promises_in
from tieout.policy.resources import Reached
from tieout.reports.bundle import CLAIMS, CREDIT, PAGE, Confirmation, Enclosure, Manifest, packed, page_maker, path_for
from tieout.service.copies import Copy
from tieout.service.orders import Order, Signatures
from tieout.service.originals import Original, Originals
from tieout.service.papers import Paper, rendered, report_of
from tieout.service.workspace import Workspace
from tieout.underwriting.credit.result import Credit


@dataclass(frozen=True)
class Bundle:
    manifest: Manifest
    paper: Paper
    credit: Credit | None
    enclosed: dict[str, Original]  # By path.
    findings: tuple[Finding, ...]

    @classmethod
    def of(
        cls,
        workspace: Workspace,
        run: Reached,
        order: Order,
        sources: Sources,
        copy: Copy,
        unredacted: Mapping[str, Evidence],
    ) -> "Bundle":
        store, report, standing = workspace.store, report_of(copy.paper), copy.standing
        recipient = people.as_user(store, people.user_named(store, order.recipient).name) if order.recipient else None
        screen, originals = _Screen(workspace, run, order, sources, recipient), Originals(store, run.id)
        listed, enclosed, findings = list[Enclosure](), dict[str, Original](), list[Finding]()
        by_version = {quote.version: quote for quote in sorted(report.evidence, key=lambda q: q.file != REDACTED)}
        for quote in by_version.values():
            original = None if quote.file == REDACTED else originals.of(unredacted[quote.id])
            reason, found = screen.on(quote, original) if original else ("it is classified", [])
            findings += found
            path = path_for(len(enclosed) + 1, quote.file, original.suffix) if original and not reason else None
            enclosed |= {path: original} if path and original else {}
            listed.append(Enclosure(file=quote.file, sha256=quote.version, path=path, withheld=reason))
        findings += (
            Finding(kind="withheld_source", detail=f"{one.file} stays out, since {one.withheld}", can_redact=False)
            for one in listed
            if one.withheld and one.file != REDACTED
        )
        manifest = Manifest(
            tieout=version("tieout"), run_id=run.id, kind=report.kind, standing=standing, is_stale=standing.is_stale,
            redacted=order.redact, approvals=_approvals(workspace, run), sources=tuple(listed),
            page_maker=page_maker(),
        )  # fmt: skip
        return cls(manifest, copy.paper, copy.annex.credit if copy.annex else None, enclosed, tuple(findings))

    def write(self, signed: Signatures) -> bytes:
        members = {
            PAGE: rendered(self.paper, "html", self.manifest.standing).encode(),
            CLAIMS: self.paper.model_dump_json(indent=1).encode(),
            **({CREDIT: self.credit.model_dump_json(indent=1).encode()} if self.credit else {}),
            **{path: original.data() for path, original in self.enclosed.items()},
        }
        return packed(self.manifest.model_copy(update={"exported_by": signed}), members)


@dataclass(frozen=True)
class _Screen:
    workspace: Workspace
    run: Reached
    order: Order
    sources: Sources
    recipient: Actor | None  # With none, it is someone outside the tenant.

    def on(self, quote: Evidence, original: Original) -> tuple[str | None, list[Finding]]:
        """Why it is withheld; or else what a person should know before it goes."""
        if reason := self._refusal(quote, original):
            return reason, []
        is_outermost = original.document is original.parse[0]
        texts = [b.text for one in (original.parse if is_outermost else [original.document]) for b in one.blocks]
        personal = Counter(span.what for text in texts for span in personal_data_in(text))
        if personal and "personal_data" in self.order.redact:
            return "it holds personal data", []
        promises = sum(1 for text in texts for _ in promises_in(text))
        if promises and "promise" in self.order.redact:
            return "it holds a promise of return or safety", []
        if quote.url and "long_quotation" in self.order.redact:
            return "it is another's work", []
        found = [
            Finding(kind="personal_data", detail=f"{what} in {quote.file}, which goes whole", times=times)
            for what, times in personal.items()
        ]
        if promises:
            found.append(Finding(kind="promise", detail=f"in {quote.file}, which goes whole", times=promises))
        return None, found + [Finding(kind="long_quotation", detail=f"{quote.file} goes whole")] * bool(quote.url)

    def _refusal(self, quote: Evidence, original: Original) -> str | None:
        if self.recipient and quote.url:
            is_open = set(self.run.paid_sources) <= set(self.recipient.grants)
        elif self.recipient:
            governing = original.upload.document or self.run.id
            is_open = bool(resources.reachable(self.workspace.store, self.recipient, [governing]))
        else:
            is_open = not (self.run.paid_sources if quote.url else self.sources.label_of(original.upload.name))
        return (
            None if is_open else "the recipient may not read it" if self.recipient else "it is classified or paid for"
        )


def _approvals(workspace: Workspace, run: Reached) -> tuple[Confirmation, ...]:
    """Of the report's submission and release, whoever asked for them."""
    return tuple(
        Confirmation(
            intent=one.preview.intent, requested_by=one.requested_by, confirmed_by=one.confirmed_by,
            requested_at=one.created_at, preview_hash=one.preview.hash,
        )
        for one in approvals.given_for(workspace.store, run.id)
        if one.preview.intent in ("submit", "release")
    )  # fmt: skip
