"""A small annual report in English and one in Chinese, and a way to check a sentence against any text."""

from functools import cache

from tieout.checking.checker import Checker
from tieout.checking.findings import Statement
from tieout.readers import read_file

REPORT = """\
# Harrowgate Tools, Inc.

Annual report of Harrowgate Tools, Inc. for the fiscal year ended June 30, 2025.

## Consolidated Statements of Income

(in millions of dollars, except per share amounts)

| Year ended June 30 | 2025 | 2024 | 2023 |
| Net sales | 23,601 | 21,450 | 19,000 |
| Cost of sales | 14,160 | 13,299 | 12,000 |
| Research and development | 1,416 | 1,502 | 1,100 |
| Operating income (loss) | 2,832 | 1,930 | (410) |
| Provision (benefit) for income taxes | 560 | 395 | (95) |
| Net income (loss) | 2,124 | 1,480 | (380) |
| Diluted earnings per share | 4.25 | 2.96 | (0.76) |

## Consolidated Balance Sheets

(in millions of dollars)

| June 30 | 2025 | 2024 |
| Inventories | 3,310 | 2,870 |
| Total current assets | 9,120 | 8,005 |
| Total current liabilities | 5,480 | 5,190 |

## Consolidated Statements of Cash Flows

(in millions of dollars)

| Year ended June 30 | 2025 | 2024 |
| Net cash provided by operating activities | 3,055 | 2,610 |
| Purchases of property and equipment | (742) | (815) |
| Dividends paid | (436) | (401) |
| Repurchases of common stock | (1,207) | (650) |

## Segments

The Outdoor Power Equipment (OPE) segment sells mowers. Results by segment follow (in millions of dollars):

| | Net sales 2025 | Net sales 2024 | Operating income 2025 | Operating income 2024 |
| Hand Tools | 15,301 | 14,200 | 2,210 | 1,640 |
| OPE | 8,300 | 7,250 | 622 | 290 |

## Other matters

We had 41,200 employees at June 30, 2025, including 6,900 in Mexico.

Advertising expense was $212 million, $198 million and $171 million in fiscal 2025, 2024 and 2023, respectively.

Our effective tax rate was 20.9% in fiscal 2025, compared with 21.1% in fiscal 2024.

We expect capital expenditures of $900 million in fiscal 2026.
"""

CHINESE_REPORT = """\
# 澄川精密股份有限公司2025年年度报告

单位：万元

| 项目 | 2025年 | 2024年 |
| 营业收入 | 236,010 | 214,500 |
| 净利润 | 21,240 | 14,800 |

2025年毛利率为３２．５％，上年同期为３０．０％。

本合同总价为人民币壹仟贰佰万元整。

公司尚未取得排污许可证。

公司预计2026年实现海外收入5亿元。
"""


@cache
def _checker(source):
    return Checker(read_file("source.md", source.encode()))


def checked(claim, source=REPORT, **given):
    return _checker(source).check(Statement(text=claim, **given))


def finding(claim, source=REPORT, **given):
    return checked(claim, source, **given).finding


def verdict(claim, source=REPORT, **given):
    return finding(claim, source, **given).verdict
