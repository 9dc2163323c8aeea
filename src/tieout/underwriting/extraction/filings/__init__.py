"""Reading a listed company's filings, releases and calls, which speak of many facilities, contracts and sites."""
