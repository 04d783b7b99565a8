"""Writes the demo's synthetic support messages: python examples/make_synthetic_support.py > FILE"""

import csv
import random
import re
import sys
from datetime import date, timedelta

# Each {a|b} is a choice. The number is how many messages the topic gets.
TOPICS: dict[str, tuple[int, list[str]]] = {
    "late delivery": (78, [
        "My parcel {still hasn't arrived|is late|never arrived} and the tracking {hasn't moved|shows nothing|is stuck}",
        "{Delivery|The delivery} was due on {Monday|Tuesday|Friday} but the courier {never came|still has my parcel}",
        "Where is my {parcel|package}? Tracking says {delayed|in transit} since {last week|Sunday}",
        "Late delivery again, the {courier|driver} {missed the slot|lost the parcel|gave no tracking number}",
    ]),
    "refund": (62, [
        "I returned the {shoes|jacket|lamp} {two weeks|ten days|a month} ago and {got no refund|my refund is missing}",
        "When will I get my {refund|money back} for the {return|items I returned}?",
        "{Still waiting|Waiting} for a refund, you received my return {last week|on the 3rd}",
        "The refund for my return was {only partial|too low}, I want all my money back",
    ]),
    "password": (55, [
        "I {forgot|need to reset} my password and the reset link {has expired|is broken|never comes}",
        "{Can't log in|Cannot sign in|Login fails}, it says my password is {wrong|invalid}",
        "My account is locked after {three|too many} {login|password} attempts",
        "The password reset {email|code} doesn't work so I am locked out of my account",
    ]),
    "double charge": (48, [
        "My credit card was charged twice for {one order|the same order|a single purchase}",
        "There {are two payments|is a duplicate charge} on my {credit card|bank} statement",
        "You charged me twice, my {bank|credit card} shows a duplicate payment",
        "Why was I charged {twice|double}? {Two payments|The same charge} left my card {today|yesterday}",
    ]),
    "app crash": (46, [
        "The app {crashes|freezes} {on start|when I open the basket|at the home screen} since the {last|latest} update",
        "After the update the {Android|iPhone} app {keeps crashing|shows a blank screen|freezes}",
        "App crashes on my {phone|tablet}, reinstalling the new version {didn't help|changed nothing}",
    ]),
    "damaged item": (40, [
        "The {vase|mirror|mug|teapot} came {broken|cracked} and the box was {crushed|damaged}",
        "Damaged item: the {glass|lid|frame} is {cracked|scratched|broken}, can you send a replacement?",
        "I opened the box and the {plate|clock|bowl} was broken, I'd like a replacement for the damaged item",
    ]),
    "subscription": (36, [
        "How do I cancel my {monthly|annual|premium} subscription?",
        "Cancel my {subscription|membership} before it renews {next month|in May}",
        "My subscription renewed although I cancelled the {plan|membership}, stop the renewal",
    ]),
    "discount code": (30, [
        "The {discount|promo} code {is rejected|isn't accepted|gives no discount} at checkout",
        "My {voucher|coupon} for {10|15|20}% off didn't apply the discount at checkout",
        "Checkout won't accept the discount code from {your newsletter|the voucher|my birthday coupon}",
    ]),
}  # fmt: skip
OPENINGS = "{||||Hi, |Hello, |Hey there. |Good morning. }"
ENDINGS = "{||||| Thanks.| Please help.| Any news?| This is urgent.| Very disappointing.}"
NON_ANSWERS = ["", "", "n/a", "-", "no comment"]
FIRST_DAY = date(2025, 1, 6)


def main() -> None:
    rng = random.Random(0)

    def fill(template: str) -> str:
        return re.sub(r"\{(.*?)\}", lambda choice: rng.choice(choice[1].split("|")), template)

    rows = [(rng.randrange(84), "web form", text, "") for text in NON_ANSWERS]
    for topic, (count, templates) in TOPICS.items():
        for _ in range(count):
            body = fill(rng.choice(templates))
            message = fill(OPENINGS) + body + ("" if body.endswith("?") else ".") + fill(ENDINGS)
            # The crashes come with a late release, and mostly by chat, so that the report has something to show.
            is_surge = topic == "app crash" and rng.random() < 0.7
            channel = "chat" if is_surge else rng.choice(["e-mail", "chat", "web form"])
            rows.append((rng.randrange(66 if is_surge else 0, 84), channel, message, topic))
    rng.shuffle(rows)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["ticket", "date", "channel", "message", "topic"])
    for number, (day, *cells) in enumerate(sorted(rows, key=lambda row: row[0]), 1):
        writer.writerow([f"{number:04}", FIRST_DAY + timedelta(day), *cells])


if __name__ == "__main__":
    main()
