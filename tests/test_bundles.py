"""Bundles, and `tieout verify` on ones that have been tampered with."""

import hashlib
import io
import json
import re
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
        "77.7x Risks": changed(members, "report.html", "<h2>Risks", "<p>77.7x</p><h2>Risks"),
        "DECLINE": changed(members, "report.html", ">APPROVE<", ">DECLINE<"),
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


def with_json(members, name, change):
    change(tree := json.loads(members[name]))
    return members | {name: json.dumps(tree).encode()}


def first_row(members, label):
    return next(
        row for o in objects_in(json.loads(members["claims.json"])) for row in o.get("rows", ()) if row[0] == label
    )


def test_any_edit_to_the_page_is_a_fault_and_under_other_templates_is_at_least_listed(tmp_path):
    members = members_of(exported(underwrite(tmp_path).run_id, "bundle"))
    base, paid = first_row(members, "Base case"), first_row(members, "Payments")[1]
    of_rows = [(f"<td>{base[1]}</td>", "<td>9.99x</td>"), (paid, paid.strip("()")), ("million", "thousand")]
    others = [("<h2>Risks", "<p>All is well.</p><h2>Risks"), ("</style>", "td{display:none}</style>")]
    older = with_json(members, "manifest.json", lambda manifest: manifest.update(page_maker="other"))
    assert "other templates" not in str(verified(tmp_path, older).unchecked)
    for edit in (*of_rows, *others):
        assert (
            "report.html does not say" in verified(tmp_path, changed(members, "html", *edit), rehashed=True).faults[0]
        )
        result = verified(tmp_path, changed(older, "html", *edit), rehashed=True)
        assert (bool(result.faults), "other templates" in result.unchecked[-1]) == (edit in of_rows, True)


def test_each_result_of_the_credit_model_is_worked_again_or_listed(tmp_path):
    members = members_of(exported(underwrite(tmp_path).run_id, "bundle"))
    names = ["equity", "reserve", "largest_loan", "break_even_price", "break_even_utilization_pct"]
    names += ["highest_ltv_pct", "loan_to_cost_pct"]
    forged = with_json(members, "credit.json", lambda credit: credit.update({name: credit[name] + 1 for name in names}))
    result = verified(tmp_path, forged, rehashed=True)
    assert {fault.rpartition(" ")[2][:-1] for fault in result.faults} == set(names)
    assert all(name in str(result.unchecked) for name in ("cases.management", "largest_loans", "sensitivities"))
    paid = first_row(members, "Payments")[1]
    for table, edit in {
        "stresses": (first_row(members, "Base case")[1], "9.99x"),
        "cash flow": (paid, paid[1:-1]),
    }.items():
        assert f"table of {table} has {edit[1]}" in str(
            verified(tmp_path, changed(members, ".", *edit), rehashed=True).faults
        )


def checked_note(folder):
    (draft := folder / "note.md").write_text(
        "The tenor is 42 months. The facility amount is $40 million.\n\nRevenue grew 67% in 2025. "
        "Revenue rose by $12 million in 2025.\n\n| USD thousands | 2025 |\n|---|---|\n| Revenue | 30,000 |\n"
    )
    (source := folder / "facts.md").write_text(
        "| USD thousands | 2025 | 2024 |\n|---|---|---|\n| Revenue | 30,000 | 18,000 |\n\n"
        "# Loan\n\nTenor: 42 months.\n\nFacility amount: $40 million.\n"
    )
    result = tieout.check(draft, source)
    assert result.counts.supported == 5
    return members_of(exported(result.run_id, "bundle"))


def test_a_supported_figure_cannot_be_rewritten(tmp_path):
    members = checked_note(tmp_path)
    assert (verified(tmp_path, members).faults, verified(tmp_path, members).unchecked) == ((), ())
    own = {name: members[name] for name in ("claims.json", "report.html")}
    edits = [("grew 67%", "grew 77%"), ("$12 million", "$12 billion"), ("is 42 months", "is 84 months")]
    edits += [("is $40 million", "is $140 million"), ("USD 30,000 thousand", "USD 39,000 thousand")]
    for edit in edits:
        assert "do not give" in str(verified(tmp_path, members | changed(own, ".", *edit), rehashed=True).faults), edit
    formula = json.loads(members["claims.json"])["result"]["claims"][2]["formula"]
    invented = changed(changed(own, ".", formula, "(177 / 100 - 1) * 100 = 77.0%"), ".", *edits[0])
    assert "do not give 77%" in verified(tmp_path, members | invented, rehashed=True).faults[0]
    cell = changed(changed(own, "json", '"30,000"', '"39,000"'), "html", ">30,000<", ">39,000<")
    assert "The draft shows “39,000”" in verified(tmp_path, members | cell, rehashed=True).faults[0]


def test_a_check_with_parts_cut_out_is_faulted(tmp_path):
    members = checked_note(tmp_path)
    for part in ("claims", "evidence"):
        forged = with_json(members, "claims.json", lambda page: page["result"][part].pop())  # noqa: B023
        assert "not in the bundle" in str(verified(tmp_path, forged, rehashed=True).faults)


def test_a_blank_in_a_quote_passes_only_in_a_redacted_bundle_and_is_listed(tmp_path):
    members = members_of(exported(underwrite(tmp_path).run_id, "bundle"))
    for kind, blank in (("promise", "Tenor[redacted] months"), ("long_quotation", "Tenor…")):
        forged = changed(members, "claims.json", '"Tenor\\t42 months"', f'"{blank}"')
        assert "does not have the quote" in verified(tmp_path, forged, rehashed=True).faults[0]
        forged = with_json(forged, "manifest.json", lambda manifest: manifest.update(redacted=[kind]))  # noqa: B023
        result = verified(tmp_path, forged, rehashed=True)
        assert [fault for fault in result.faults if "report.html" not in fault] == []
        assert "Only the rest was found" in result.unchecked[0]


def test_a_redacted_check_keeps_no_piece_of_personal_data(tmp_path):
    (draft := tmp_path / "note.md").write_text(
        "# Ring **212-555**-0177\n\nCall the guarantor on +1 415 555 0134. The card number is 4111 1111 1111 1111.\n\n"
        "| Contact | Phone |\n|---|---|\n| Jane | 646-555-0188 |\n| Joe | 555 0199 |\n\n"
        "Mobile: **415-555**-0134, mail [jane](mailto:jane.doe@acme.com). The facility amount is $40 million.\n"
    )
    run_id = tieout.check(draft, build(tmp_path)).run_id
    members = members_of(exported(run_id, "bundle", redact=["personal_data"]))
    text = (members["claims.json"] + members["report.html"]).decode()
    assert re.findall(r"\b(?:415|555|01[3-9]\d|4111|1111|jane\.doe)\b", text) == []
    assert (verified(tmp_path, members).faults, "$40 million" in text) == ((), True)


def test_a_promise_in_a_source_is_flagged_and_keeps_it_out(firm, tmp_path):
    run = firm.ana.look_up(firm.ana.room({"note.md": f"{NOTE}\n\nWe guarantee a 15% annual return."}))
    findings = firm.ana.ok("POST", f"runs/{run}/exports", {"format": "bundle"})["preview"]["findings"]
    assert ("promise", "in note.md, which goes whole") in [(f["kind"], f["detail"]) for f in findings]
    outcome = firm.ana.confirmed(f"runs/{run}/exports", format="bundle", redact=["promise"])
    members = members_of(firm.ana("GET", f"exports/{outcome['export_id']}").content)
    assert [finding["kind"] for finding in outcome["preview"]["findings"]] == ["withheld_source"]
    assert (verified(tmp_path, members).faults, b"guarantee" in b"".join(members.values())) == ((), False)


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
