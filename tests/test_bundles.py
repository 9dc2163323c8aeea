"""Bundles, and `tieout verify` on ones that have been tampered with."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import files
import pytest
from exports import exported
from rooms import CLEAN, build, underwrite
from team import NOTE
from test_cli import EXAMPLE
from test_cli import tieout as command
from web_servers import Result, article, loopback_web

import tieout
from tieout.evidence.trees import objects_in
from tieout.service.verifying.bundles import verify

KEPT = Path(__file__).parent / "kept"


def members_of(bundle):
    archive = zipfile.ZipFile(io.BytesIO(bundle))
    return {name: archive.read(name) for name in archive.namelist()}


def verified(folder, members, *, rehashed=False):
    """`rehashed`: by someone who also puts the manifest right."""
    if rehashed:
        hashes = {name: hashlib.sha256(data).hexdigest() for name, data in members.items() if name != "manifest.json"}
        members = members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | {"hashes": hashes})}
    with zipfile.ZipFile(path := folder / "bundle.zip", "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return verify(path)


def changed(members, part, old, new):
    names = [name for name in members if part in name and old.encode() in members[name]]
    assert names
    return members | {name: members[name].replace(old.encode(), new.encode()) for name in names}


def test_a_bundle_of_every_kind_of_file_verifies_with_no_home(tmp_path, monkeypatch):
    (bundle := tmp_path / "memo.zip").write_bytes(exported(tieout.underwrite(EXAMPLE).run_id, "bundle"))
    monkeypatch.setenv("TIEOUT_HOME", str(nowhere := tmp_path / "nowhere"))
    monkeypatch.setenv("TIEOUT_DATABASE_URL", "nonsense://")
    done, members = command("verify", bundle, "--json"), members_of(bundle.read_bytes())
    result, report = json.loads(done.stdout), json.loads(members["claims.json"])
    assert (done.returncode, result["faults"], nowhere.exists()) == (0, [], False)
    assert (result["quotes_found"], result["figures_recomputed"] > 50) == (len(report["evidence"]), True)
    assert result["sha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()
    assert {Path(name).suffix for name in members if name.startswith("sources/")} >= {".pdf", ".docx", ".xlsx", ".pptx"}
    assert any(name.endswith("amendment-1-signed.pdf") for name in members)  # From inside a mail.
    verified(tmp_path, changed(members, "report.html", "39.5 million", "49.5 million"))
    assert command("verify", tmp_path / "bundle.zip").returncode == 1


def test_each_alteration_is_named_even_if_the_manifest_is_put_right(tmp_path):
    members = members_of(exported(underwrite(tmp_path).run_id, "bundle"))
    source = next(name for name in members if "term-sheet" in name)
    report = json.loads(members["claims.json"])
    cash = next(o for o in objects_in(report) if o.get("name", "").startswith("cfads_in_year"))
    forgeries = {
        "does not have the quote “Facility amount": changed(members, source, "$40,000,000", "$44,000,000"),
        "is not the file that the report quotes": changed(members, source, "Dated", "Signed"),
        "report.html does not say": changed(members, "report.html", "USD 40 million of", "USD 30 million of"),
        "differ in these figures: 77.7": changed(members, "report.html", "<h2>Risks", "<p>77.7x</p><h2>Risks"),
        "does not say what claims.json does: “APPROVE": changed(members, "report.html", ">APPROVE<", ">DECLINE<"),
        "USD 44 million has no source": changed(members, ".", "USD 40 million of", "USD 44 million of"),
        "does not have the quote “Tenor 24": changed(members, ".", "Tenor\\t42 months", "Tenor\\t24 months"),
        "loan_to_cost does not recompute": changed(members, ".", "/ total_capex", "* total_capex"),
        "and the model gives": changed(members, "claims.json", repr(cash["value"]), repr(cash["value"] + 1)),
        "gives other figures for: power_price": changed(members, "credit", 'price_rise_pct": 50', 'price_rise_pct": 5'),
        "loan_rate does not recompute": changed(members, "credit.json", '"value": 0.095', '"value": 0.05'),
        "cannot be run": changed(members, "credit.json", '"name": "gpus"', '"name": "cards"'),
        "is missing": {name: data for name, data in members.items() if name != source},
        "claims.json has been altered, and cannot be read": members | {"claims.json": b"{}"},
    }  # fmt: skip
    for fault, forged in forgeries.items():
        assert fault in " ".join(verified(tmp_path, forged, rehashed=True).faults)
        assert any("has been altered" in f or "is missing" in f for f in verified(tmp_path, forged).faults)
    assert verified(tmp_path, members | {"extra.pdf": b"x"}).faults == ("extra.pdf has been added.",)
    assert "Final." in " ".join(verified(tmp_path, changed(members, "manifest", '"draft"', '"final"')).faults)
    zipped_again = {f"memo/{name}": data for name, data in members.items()} | {"__MACOSX/._memo": b"", "memo/": b""}
    assert verified(tmp_path, zipped_again).faults == ()


def test_a_checks_sums_are_worked_again(tmp_path):
    (draft := tmp_path / "note.md").write_text("Revenue grew 66.7% in 2025. Net income was $9 million in 2025.")
    members = members_of(exported(tieout.check(draft, build(tmp_path)).run_id, "bundle"))
    assert str(tmp_path).encode() not in b"".join(members.values())
    assert (verified(tmp_path, members).faults, verified(tmp_path, members).figures_recomputed) == ((), 1)
    forged = verified(tmp_path, changed(members, ".", "= 66.67%", "= 76.67%"), rehashed=True)
    assert "does not recompute" in forged.faults[0]
    flipped = changed(members, "claims.json", '"verdict": "contradicted"', '"verdict": "supported"')
    assert "The counts of verdicts" in verified(tmp_path, flipped, rehashed=True).faults[0]


def test_a_web_page_goes_as_it_was_stored_and_not_as_a_page(tmp_path, monkeypatch):
    with loopback_web(monkeypatch) as site:
        url = site.page("www.sec.gov", "/acme", article("Acme 10-K", "Acme's revenue was $5 million in 2025."))
        site.results = lambda query: [Result(url, "Acme 10-K")]
        run_id = tieout.research("What was Acme's revenue in 2025?", web=True).run_id
    members = members_of(exported(run_id, "bundle"))
    assert [name for name in members if name.startswith("sources/")] == ["sources/01-acme.webpage"]
    assert (verified(tmp_path, members).faults, verified(tmp_path, members).quotes_found) == ((), 1)
    without = verified(tmp_path, members_of(exported(run_id, "bundle", redact=["long_quotation"])))
    assert (without.faults, without.quotes_found, "another's work" in without.unchecked[0]) == ((), 0, True)


def test_only_the_sources_that_the_recipient_may_see_go(firm, tmp_path):
    room = firm.ana.room({k: v for k, v in CLEAN.items() if k != "audited-accounts.md"}, {"rex": "read", "cal": "read"})
    [secret] = firm.ana.upload(
        {"accounts.md": CLEAN["audited-accounts.md"]}, collection_id=room, classification="confidential"
    )
    firm.ana.ok("PUT", f"resources/{secret['id']}/access", {"access": {"rex": "read"}})
    run = firm.ana.run("underwrite", collection_id=room)
    assert firm.rex.approve(firm.ana.confirmed(f"runs/{run}/release")).json()["status"] == "done"
    for recipient, is_enclosed in ((None, False), ("cal", False), ("rex", True)):
        outcome = firm.ana.confirmed(f"runs/{run}/exports", format="bundle", recipient=recipient)
        bundle = firm.ana("GET", f"exports/{outcome['export_id']}").content
        result = verified(tmp_path, members := members_of(bundle))
        assert (result.faults, any("accounts" in name for name in members)) == ((), is_enclosed)
        assert any("from accounts.md" in note for note in result.unchecked) != is_enclosed
        assert ("withheld_source" in {finding["kind"] for finding in outcome["preview"]["findings"]}) != is_enclosed
        assert [(one.intent, one.confirmed_by) for one in result.approvals] == [("release", ("ana", "rex"))]
        assert hashlib.sha256(bundle).hexdigest() in firm.ada("GET", "audit?limit=200").text


def test_personal_data_anywhere_in_a_source_is_flagged_and_keeps_it_out(firm, tmp_path):
    mail = files.mail(NOTE, ("staff.txt", b"Write to jo.marsh@example.com."))
    run = firm.ana.look_up(firm.ana.room({"../note.eml": mail}))
    findings = firm.ana.ok("POST", f"runs/{run}/exports", {"format": "bundle"})["preview"]["findings"]
    assert [(f["detail"], f["times"]) for f in findings] == [("e-mail address in note.eml, which goes whole", 2)]
    export = firm.ana.confirmed(f"runs/{run}/exports", format="bundle", redact=["personal_data"])["export_id"]
    members = members_of(firm.ana("GET", f"exports/{export}").content)
    assert (verified(tmp_path, members).faults, [name for name in members if "sources" in name]) == ((), [])


@pytest.mark.parametrize("data", [b"", b"not a zip", files.word("A document.")], ids=["empty", "text", "docx"])
def test_what_is_no_bundle_is_refused(tmp_path, data):
    (path := tmp_path / "x.zip").write_bytes(data)
    done = command("verify", path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


@pytest.mark.parametrize("name", ["memo-1.zip", "check-1.zip"])
def test_a_bundle_of_each_format_so_far_still_verifies(name):
    result = verify(KEPT / name)
    assert (result.faults, result.quotes_found > 0) == ((), True)
