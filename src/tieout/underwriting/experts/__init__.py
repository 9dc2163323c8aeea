"""The eleven experts. Each module holds one expert's checks; `agent.py` runs any of them."""

from tieout.underwriting.experts import (
    commercial_analyst,
    datacenter_engineer,
    energy_infrastructure,
    financial_analyst,
    gpu_engineer,
    legal_analyst,
    market_analyst,
    operations_analyst,
    product_manager,
    risk_underwriting,
    security_compliance,
)

EXPERTS = {
    module.EXPERT.domain: module.EXPERT
    for module in (
        gpu_engineer,
        financial_analyst,
        legal_analyst,
        risk_underwriting,
        datacenter_engineer,
        product_manager,
        operations_analyst,
        commercial_analyst,
        market_analyst,
        security_compliance,
        energy_infrastructure,
    )
}
