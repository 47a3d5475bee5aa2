"""The English of business documents, which word lists taken from the web have too little of."""

from training.render.invention import WORDS

_MORE_WORDS = """adjustment agreement allowance application approval assembly assessment assets audit battery benefit
board bracket cable card cash charge claim cleaning committee compliance component consulting contract course cover
credit customer delivery department design development discount dividend document employee equity fee filter fuel fund
goods grant hosting inspection installation insurance invoice kit labour lease liabilities licence loan maintenance
management material meeting module office online package panel payroll pension permit plan policy premium procedure
programme project purchase refund rent repair report request requirement reserve review safety salary schedule school
sensor shipping software staff standard steel storage student subscription supplier support system training transfer
transport travel valve vehicle warranty water workshop"""
BUSINESS_WORDS = [*WORDS, *_MORE_WORDS.split()]
LINKS = ("of", "the", "and", "to", "in", "for", "the", "a", "is", "with", "on", "by", "be", "or", "that", "are", "as")
UNITS = (
    "kg", "g", "mg", "mm", "cm", "m", "km", "m²", "m³", "L", "ml", "h", "min", "s", "ms", "°C", "V", "mA", "µA", "kΩ",
    "W", "kWh", "MHz", "dB", "pcs", "GB", "MPa", "µm", "%", "t", "mg/L", "km/h",
)  # fmt: skip
TERMS = {
    "index": "No.|#|Item|Pos.|S/N|Line|Sr. No.|Rank",
    "code": "Ref|Code|SKU|ID|Reference|Part No.|Account|Order #|Invoice No.|Doc. No.|Serial number|Cheque No.",
    "date": "Date|Date|Posted|Due date|Value date|Created|Start date|Last updated|Transaction date|Expiry",
    "time": "Time|Hours|Period|Slot|Start|Departs",
    "label": "Item|Category|Type|Name|Parameter|Product|Department|Subject|Activity|Feature|Component",
    "description": "Description|Description|Details|Particulars|Transaction|Item description|Narrative|Service",
    "paragraphs": "Remarks|Requirements|Comments|Action|Notes|Criteria|Outcome|Responsibilities|Response|Findings",
    "name": "Name|Owner|Contact|Employee|Assigned to|Customer|Approved by",
    "company": "Supplier|Company|Payee|Vendor|Client|Organisation",
    "city": "City|Location|Branch|Site|Destination",
    "country": "Country|Region|Origin|Market",
    "safe_email": "Email|E-mail address|Login",
    "phone_number": "Phone|Tel.|Contact number",
    "job": "Role|Position|Title|Occupation",
    "quantity": "Qty|Quantity|Units|Hours|Count|Stock|N|Ordered",
    "unit": "Unit|UoM|Units",
    "price": "Unit price|Price|Rate|Cost|Fee|Each|Net price",
    "amount": "Amount|Total|Balance|Line total|Net|Value|Amount due|Gross|Budget|Actual|Closing balance",
    "debit": "Debit|Paid out|Withdrawals|Money out|Payments",
    "credit": "Credit|Paid in|Deposits|Money in|Receipts",
    "percent": "%|VAT|Tax rate|Discount|Change|Share|Margin|Growth (%)",
    "measure": "Min|Typ|Max|Mean|Value|Score|Result|Limit|Weight|Estimate|Ratio",
    "estimate": "Mean ± SD|OR (95% CI)|n (%)|Range|Median (IQR)|Tolerance",
    "status": "Status|State|Priority|Stage|Result",
    "state": "Active|Paid|Pending|Failed|Draft|Open|Closed|Overdue|Shipped|Approved|In progress|High|Low|Yes|No|N/A",
    "check": "Yes|No|Done|N/A|Pass|Fail|OK|Checked|Enabled",
    "mark": "Basic|Standard|Included|Required|Optional|Plus",
    "blank": "Signature|Remarks|Initials|Comments|Amount|Date|Score|Details",
    "subtotal": "Subtotal|Net total|VAT 20%|Sales tax|Shipping|Discount|Tax (8%)|Deposit paid|Sub-total",
    "total": "Total|Total|TOTAL|Total due|Grand total|Balance due|Closing balance|Carried forward",
    "field": "Invoice no.|Date|Due date|Account number|Customer ID|Reference|Terms|Sort code|IBAN|Period|Name|Phone|"
    "Order no.|VAT no.|Branch|Currency|Page|Prepared by|Address|Department|Project|Version|Email",
    "addressee": "Bill to|Ship to|Sold to|From|To|Customer|Deliver to|Remit to",
    "invoice": "Invoice|INVOICE|Tax Invoice|Quotation|Purchase Order|Credit Note|Delivery Note|Estimate",
    "statement": "Statement|Account Statement|Statement of Account|Your transactions|Account activity",
    "table": "Table|Table|Table|TABLE|Exhibit|Schedule|Tab.",
    "figure": "Figure|Fig.|Chart|FIGURE",
    "note": "Note|Notes|Source|Sources|Abbreviations|NB",
    "page": "Page",
    "contents": "Contents|Table of Contents|Index|List of Tables|Agenda",
    "action": "Edit|View|Export|Filter|Search|New|Save|Delete|Settings|Home|Reports|Help|File|Insert|Data|Next|Share",
}
