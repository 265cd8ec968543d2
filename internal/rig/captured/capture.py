"""Writes captured.json: records that Confluent's serializers wrote, and a registry's answers for their schemas.

The serializers are those of confluent-kafka for Python (Apache License 2.0), by Confluent. The schemas and the
values are ours. So is the registry below, which answers with what the serializers registered.

    pip install 'confluent-kafka[avro,protobuf,json,schemaregistry]' grpcio-tools
    python capture.py
"""

import base64
import datetime as dt
import http.server
import importlib
import json
import pathlib
import subprocess
import sys
import tempfile
import threading
import urllib.parse
import uuid
from decimal import Decimal

import confluent_kafka
from confluent_kafka import schema_registry as sr
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2
from google.type import money_pb2

answers, records, ids, versions = {}, {}, {}, {}


class Registry(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        schema = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = urllib.parse.urlsplit(self.path).path
        if not path.startswith("/subjects/"):
            return self.reply(None)
        subject, text = path.split("/")[2], json.dumps(schema, sort_keys=True)
        number = ids.setdefault(text, len(ids) + 1)
        known = versions.setdefault(subject, {})
        version, guid = known.setdefault(text, len(known) + 1), str(uuid.uuid5(uuid.NAMESPACE_OID, text))
        if schema.get("schemaType") == "AVRO":
            del schema["schemaType"]
        answer = dict(schema, subject=urllib.parse.unquote(subject), version=version, id=number, guid=guid)
        answers[f"/schemas/ids/{number}"] = schema
        if self.server.by_guid:
            answers[f"/schemas/guids/{guid}"] = schema
        if not subject.startswith("topic"):
            answers[f"/subjects/{subject}/versions/{version}"] = answer
        self.reply(answer)

    def do_GET(self):
        self.reply(answers.get(urllib.parse.urlsplit(self.path).path))

    def reply(self, answer):
        self.send_response(200 if answer else 404)
        self.end_headers()
        self.wfile.write(json.dumps(answer or {"error_code": 404, "message": "not found"}).encode())

    def log_message(self, *_):
        pass


server = http.server.HTTPServer(("127.0.0.1", 0), Registry)
server.by_guid = False
threading.Thread(target=server.serve_forever, daemon=True).start()


def client():
    return sr.SchemaRegistryClient({"url": f"http://127.0.0.1:{server.server_port}"})


def capture(name, make, value, key=False, in_header=False):
    conf = {"subject.name.strategy": sr.topic_subject_name_strategy}
    if in_header:
        conf["schema.id.serializer"] = sr.header_schema_id_serializer
    server.by_guid, headers = in_header, []
    data = make(conf)(value, SerializationContext("topic", MessageField.KEY if key else MessageField.VALUE, headers))
    server.by_guid = False
    records[name] = {
        "Key" if key else "Value": base64.b64encode(data).decode(),
        "Headers": [{"Name": n, "Value": base64.b64encode(v).decode()} for n, v in headers],
    }


def avro(schema, references=()):
    return lambda conf: AvroSerializer(client(), sr.Schema(json.dumps(schema), "AVRO", list(references)), conf=conf)


def record(name, /, **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}


def logical(base, name, **more):
    return dict(type=base, logicalType=name, **more)


def decimal(scale):
    return logical("bytes", "decimal", precision=40, scale=scale)


def register(name, subject, schema, references=()):
    client().register_schema(subject, sr.Schema(json.dumps(schema), "AVRO", list(references)))
    return sr.SchemaReference(name, subject, 1)


at = dt.datetime(2026, 3, 1, 12, 30, 45, 123000, dt.timezone.utc)

# One order under schemas that differ.
order = {"id": "O-1", "cents": 4200, "price": Decimal("12.50"), "at": at}
fields = dict(id="string", cents="int", price=decimal(2), at=logical("long", "timestamp-millis"))
first = record("shop.Order", **fields)
noted = record("shop.Order", **fields)
noted["fields"].append({"name": "note", "type": ["null", "string"], "default": None})
defaulted = record("shop.Order", **fields)
defaulted["fields"].append({"name": "note", "type": ["string", "null"], "default": "none"})
capture("avro order", avro(first), order)
capture("avro order in header", avro(first), order, in_header=True)
capture("avro reordered", avro(record("shop.Order", **dict(reversed(fields.items())))), order)
capture("avro unset note", avro(noted), dict(order, note=None))
capture("avro wider", avro(record("shop.Order", **dict(fields, cents=["null", "long"], at=logical("long", "timestamp-micros")))), order)
capture("avro rescaled", avro(record("shop.Order", **dict(fields, price=decimal(4)))), order)
capture("avro empty note", avro(noted), dict(order, note=""))
capture("avro null against a default", avro(defaulted), dict(order, note=None))
capture("avro same digits", avro(record("shop.Order", **dict(fields, price=decimal(3)))), dict(order, price=Decimal("1.250")))
capture("avro other cents", avro(first), dict(order, cents=4201))
capture("avro refund", avro(record("shop.Refund", **fields)), order)

kinds = {
    "big": ("long", 2**53 + 1),
    "least": ("long", -(2**63)),
    "exact": (decimal(9), Decimal("-123456789012345678901234567890.123456789")),
    "fixed_decimal": (dict(decimal(2), type="fixed", name="Cents", size=20), Decimal("-0.05")),
    "single": ("float", 0.1),
    "doubles": ({"type": "array", "items": "double"}, [1e300, float("nan"), float("inf"), float("-inf")]),
    "flag": ("boolean", True),
    "text": ("string", 'é "\n'),
    "blob": ("bytes", b"\x00\xff"),
    "state": ({"type": "enum", "name": "State", "symbols": ["OPEN", "PAID"]}, "PAID"),
    "tags": ({"type": "map", "values": ["null", "long"]}, {"b": 1, "a": None}),
    "day": (logical("int", "date"), dt.date(1969, 12, 31)),
    "clock": (logical("long", "time-micros"), dt.time(23, 59, 58, 1)),
    "before_1970": (logical("long", "timestamp-millis"), dt.datetime(1969, 12, 31, 23, 59, 59, 999000, dt.timezone.utc)),
    "local": (logical("long", "local-timestamp-micros"), dt.datetime(2026, 3, 1, 12, 0, 0, 5)),
    "uuid": (logical("string", "uuid"), uuid.UUID(int=1)),
}
capture("avro kinds", avro(record("Kinds", **{n: t for n, (t, _) in kinds.items()})), {n: v for n, (_, v) in kinds.items()})

moves = record("bank.Move", move=[record("Deposit", cents="long"), record("Withdrawal", cents="long")])
capture("avro deposit", avro(moves), {"move": ("bank.Deposit", {"cents": 5})})
capture("avro withdrawal", avro(moves), {"move": ("bank.Withdrawal", {"cents": 5})})
capture("avro list", avro(record("Link", n="int", next=["null", "Link"])), {"n": 1, "next": {"n": 2, "next": None}})

money = register("shop.Money", "shop/money", record("shop.Money", amount=decimal(2)))
line = register("shop.Line", "line", record("shop.Line", price="shop.Money"), [money])
capture("avro references", avro(record("shop.Invoice", line="shop.Line"), [line]), {"line": {"price": {"amount": Decimal("1.00")}}})

capture("avro bytes", avro({"type": "bytes"}), b"abc")
capture("avro string key", avro({"type": "string"}), "O-1", key=True)
capture("avro key", avro(record("Key", tenant="string", id=decimal(1))), {"tenant": "t", "id": Decimal("70.0")}, key=True)
capture("avro evolved key", avro(record("Key", id=decimal(3), tenant="string", region=["null", "string"])),
        {"tenant": "t", "id": Decimal("70"), "region": None}, key=True, in_header=True)

# A change event, with the names and attributes that Kafka Connect gives its types.
row = record(
    "Value",
    id="long",
    note=["null", "string"],
    price={"type": "bytes", "connect.name": "org.apache.kafka.connect.data.Decimal", "connect.parameters": {"scale": "2"}},
    ratio=record("io.debezium.data.VariableScaleDecimal", scale="int", value="bytes"),
    seen=logical("long", "timestamp-millis", **{"connect.name": "org.apache.kafka.connect.data.Timestamp"}),
)
envelope = record("db.public.items.Envelope", before=["null", row], after=["null", "Value"], source=record("Source", table="string", ts_ms="long", lsn=["null", "long"]), op="string")
capture("avro change", avro(envelope), {
    "before": None, "op": "c", "source": {"table": "items", "ts_ms": 1, "lsn": 100},
    "after": {"id": 7, "note": None, "price": b"\x04\xe2", "ratio": {"scale": 3, "value": b"\xff\x85"}, "seen": at},
})
capture("avro change key", avro(dict(record("db.public.items.Key", tenant="string", id="long"), **{"connect.name": "db.public.items.Key"})),
        {"tenant": "t", "id": 7}, key=True)

PROTOS = {
    "shop/line.proto": """syntax = "proto3";
package shop;
import "google/type/money.proto";
message Line { google.type.Money price = 1; }
""",
    "shop/order.proto": """syntax = "proto3";
package shop;
import "confluent/meta.proto";
import "confluent/type/decimal.proto";
import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto";
import "google/protobuf/timestamp.proto";
import "google/protobuf/wrappers.proto";
import "shop/line.proto";
message Order {
  string order_id = 1 [(confluent.field_meta) = {doc: "the id"}];
  int64 cents = 2;
  bool paid = 3;
}
message Kinds {
  enum State { OPEN = 0; PAID = 1; }
  message Inner { message Deep { sint32 n = 1; } }
  uint64 most = 1;
  int64 big = 2;
  confluent.type.Decimal exact = 3;
  google.protobuf.Timestamp at = 4;
  google.protobuf.Duration took = 5;
  google.protobuf.Int64Value wrapped = 6;
  google.protobuf.Struct free = 7;
  repeated double doubles = 8;
  bytes blob = 9;
  repeated State states = 10;
  map<int32, string> tags = 11;
  oneof either { string left = 12; int32 right = 13; }
  optional int32 unset = 14;
  repeated Line lines = 15;
}
""",
    "next/order.proto": """syntax = "proto3";
package next;
message Order {
  bool paid = 3;
  int32 cents = 2;
  string order_id = 1;
  optional string note = 4;
}
message Plain {
  string order_id = 1;
  int64 cents = 2;
  bool paid = 3;
  int64 discount = 4;
}
""",
}
with tempfile.TemporaryDirectory() as folder:
    for name, text in PROTOS.items():
        path = pathlib.Path(folder, name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    known, seen = descriptor_pb2.FileDescriptorSet(), set()

    def add(file):
        if file.name not in seen:
            seen.add(file.name)
            for dependency in file.dependencies:
                add(dependency)
            file.CopyToProto(known.file.add())

    for module in [meta_pb2, decimal_pb2, money_pb2] + [importlib.import_module(f"google.protobuf.{n}_pb2") for n in ("duration", "struct", "timestamp", "wrappers")]:
        add(module.DESCRIPTOR)
    pathlib.Path(folder, "known").write_bytes(known.SerializeToString())
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", "-I.", "--descriptor_set_in=known", "--python_out=.", *PROTOS], cwd=folder, check=True)
    sys.path.insert(0, folder)
    sys.modules["confluent"] = importlib.import_module("confluent_kafka.schema_registry.confluent")
    sys.modules["confluent.type"] = importlib.import_module("confluent_kafka.schema_registry.confluent.type")
    shop, following = importlib.import_module("shop.order_pb2"), importlib.import_module("next.order_pb2")


def proto(name, message, **how):
    capture(name, lambda conf: ProtobufSerializer(type(message), client(), conf), message, **how)


proto("protobuf order", shop.Order(order_id="O-1", cents=4200))
proto("protobuf unset note", following.Order(order_id="O-1", cents=4200))
proto("protobuf empty note", following.Order(order_id="O-1", cents=4200, note=""))
proto("protobuf plain field", following.Plain(order_id="O-1", cents=4200))
proto("protobuf nested", shop.Kinds.Inner.Deep(n=-3))
proto("protobuf nested in header", shop.Kinds.Inner.Deep(n=-3), in_header=True)
proto("protobuf key", shop.Kinds.Inner.Deep(n=9), key=True)
proto("protobuf kinds", shop.Kinds(
    most=2**64 - 1, big=2**53 + 1, exact={"value": (-(10**30) - 1).to_bytes(13, "big", signed=True), "precision": 31, "scale": 4},
    at=at, took=dt.timedelta(milliseconds=-500), wrapped={"value": 0}, free={"b": [1, None], "a": "x"},
    doubles=[0.1, float("nan"), float("-inf")], blob=b"\x00\xff", states=[1, 7], tags={2: "two"}, right=0,
    lines=[{"price": {"currency_code": "EUR", "units": 12}}],
))


def as_json(schema):
    return lambda conf: JSONSerializer(json.dumps(schema), client(), conf=conf)


capture("json order", as_json({"title": "Order", "type": "object"}), {"id": "O-1", "cents": 2**64 + 1})
capture("json reordered", as_json({"title": "Order", "type": "object", "required": ["id"]}), {"cents": 2**64 + 1, "id": "O-1"}, in_header=True)
capture("json key", as_json({"title": "Key", "type": "object"}), {"tenant": "t", "id": 70}, key=True)

# Confluent's registry answers with a Protobuf schema's text, where the serializer has registered its descriptor.
texts = {}
for answer in answers.values():
    if answer.get("schemaType") == "PROTOBUF":
        texts[answer["schema"]] = PROTOS[descriptor_pb2.FileDescriptorProto.FromString(base64.b64decode(answer["schema"])).name]


def lines(items):
    return "{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in items.items()) + "\n}"


pathlib.Path(__file__).with_name("captured.json").write_text(
    f'{{"Writer": "confluent-kafka {confluent_kafka.__version__}",\n"Records": {lines(records)},\n"Answers": {lines(answers)},\n"Texts": {lines(texts)}}}\n'
)
