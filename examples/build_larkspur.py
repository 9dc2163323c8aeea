"""Regenerate the fictional Larkspur data room: python examples/build_larkspur.py [FOLDER]

The same library versions give the same bytes. The deal is sound apart from five planted points:

1. Section 9 of the customer agreement allows a free exit, but the e-mail's attachment deletes it.
2. The site contract supplies about 12% less IT power than the quoted hardware draws; the deck claims more.
3. The deck puts 2025 revenue about 15% above the audited figure.
4. The loan runs six months past the customer's firm term, which thins its last year's cover.
5. One customer takes seven eighths of the fleet.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from larkspur_builder import contracts, pitch, records

FILES: dict[str, Callable[[], bytes]] = {
    "financing/lender-deck.pptx": pitch.deck,
    "financing/term-sheet.docx": contracts.term_sheet,
    "financing/financial-model.xlsx": pitch.model,
    "contracts/customer-agreement.pdf": contracts.customer_agreement,
    "contracts/colocation-agreement.pdf": contracts.colocation_agreement,
    "contracts/hardware-quote.pdf": contracts.hardware_quote,
    "records/audited-accounts-2025.pdf": records.accounts,
    "records/lien-search.csv": records.lien_search,
    "records/insurance-certificate-scan.pdf": records.insurance_certificate,
    "correspondence/2026-10-28-follow-up.eml": records.follow_up,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Regenerate the fictional Larkspur data room.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).with_name("larkspur"))
    folder: Path = parser.parse_args().folder
    for name, build in FILES.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        print(f"{path.write_bytes(build()):>7,}  {name}")


if __name__ == "__main__":
    main()
