"""Names and figures that the documents share. Money is in US dollars."""

NOTICE = "Fictional document made to demonstrate Tieout. The parties and the deal do not exist."

PARENT = "Larkspur Compute, Inc."
BORROWER = "Larkspur Fleet I LLC"
CUSTOMER = "Ombrelune Labs, Inc."
LANDLORD = "Yarrowdene Data Centers LLC"
SUPPLIER = "Dovrith Systems Corp."
LENDER = "Pellingshaw Credit Partners LP"

SERVERS = 128
GPUS = SERVERS * 8
SERVER_KW = 14.2
NETWORK_KW = 170
FLEET_KW = SERVERS * SERVER_KW + NETWORK_KW
# Description, quantity, unit price.
HARDWARE = [
    ("Liquid-cooled server with 8 NVIDIA B200 GPUs", SERVERS, 372_500),
    ("InfiniBand network, with optics and cabling", 1, 5_460_000),
    ("Flash storage cluster, 3 PB usable", 1, 2_310_000),
    ("Rack with coolant manifold and power strips", 32, 37_000),
    ("Freight, installation and burn-in", 1, 866_000),
]
CAPEX = sum(quantity * price for _, quantity, price in HARDWARE)

SITE_KW = 1_750
PUE = 1.22
RENT_PER_KW = 165
POWER_PRICE = 0.068

HOURS_PER_MONTH = 730
CONTRACT_GPUS = 896
CONTRACT_PRICE = 3.45
CONTRACT_MONTHS = 42
MONTHLY_FEE = round(CONTRACT_GPUS * CONTRACT_PRICE * HOURS_PER_MONTH)
CONTRACT_VALUE = MONTHLY_FEE * CONTRACT_MONTHS
PREPAYMENT_SHARE = 0.06
PREPAYMENT = round(CONTRACT_VALUE * PREPAYMENT_SHARE)

LOAN = 39_500_000
RATE = 0.0975
TENOR = 48
PAYMENT = LOAN * (RATE / 12) / (1 - (1 + RATE / 12) ** -TENOR)
FEE_SHARE = 0.015
FEE = round(LOAN * FEE_SHARE)
RESERVE = 3_000_000
EQUITY = 16_000_000
OPENING_CASH = LOAN + EQUITY + PREPAYMENT - CAPEX - FEE - RESERVE
