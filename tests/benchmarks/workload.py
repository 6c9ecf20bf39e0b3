"""A seeded sample of the prose corpus, and queries on it."""

import json
import random
import re
import tarfile

from tests.benchmarks.datasets import get_dataset_directory

# Model-written questions on the corpus's subjects. The legal ones come from stard.
ENGLISH_QUESTIONS = """What is the maximum line length in the Python style guide?
Why was the assignment expression added to the language?
How does structural pattern matching handle class patterns?
Who decides whether a PEP is accepted?
What happens to the GIL in a free-threaded build?
How should a package declare its build dependencies?
When does a Python release stop getting security fixes?
What is the difference between a protocol and an abstract base class?
How are pre-release version numbers ordered?
Can an async generator be closed before it finishes?
What did the president say about the national debt?
Which treaty settled the boundary with Mexico?
How did Congress respond to the tariff on imported wool?
What was proposed to reform health insurance?
Why was the Panama Canal important for the navy?
How much was spent on pensions for veterans?
What measures were taken against unemployment in the Depression?
How do I get reimbursed for travel expenses?
How many weeks of parental leave can an employee take?
Who should I tell about a security incident?
What are the rules for working from another state?
How do I request new software for my team?
How do I submit a DMCA takedown notice?
What happens to my data when I delete my account?
Is scraping allowed under the terms of service?
Why does dropout reduce overfitting?
How does batch normalization behave at prediction time?
What is the purpose of positional encoding in a transformer?
How should I choose the learning rate for stochastic gradient descent?
What causes vanishing gradients in recurrent networks?"""
CHINESE_QUESTIONS = """红烧肉要炖多久
西红柿炒鸡蛋先放什么？
清蒸鲈鱼怎么去腥
没有烤箱可以做蛋糕吗
TiDB 如何备份和恢复数据？
TiKV 节点扩容的步骤是什么
慢查询日志在哪里查看
悲观事务和乐观事务有什么区别？
如何把 MySQL 的数据迁移到 TiDB
写入热点问题怎么解决
卷积层的填充和步幅有什么作用？
为什么要使用权重衰减
注意力机制是如何计算的？
多个 GPU 怎么并行训练
长短期记忆网络有哪些门"""
WARM_UP_QUERIES = ["如何申请专利？", "How are exceptions chained?", "annual report", "劳动合同 解除"]


def extract_sample(work_directory, megabytes):
    """Return a directory of whole corpus files that total about `megabytes`, extracting it if missing."""
    directory = work_directory / f"prose-{megabytes:g}"
    if not directory.exists():
        with tarfile.open(get_dataset_directory() / "prose.tar.xz") as archive:
            files = sorted((member for member in archive if member.isfile()), key=lambda member: member.name)
            random.Random(0).shuffle(files)
            selected, remaining_bytes = [], megabytes * 1e6
            for member in files:
                # No one file may be most of a small sample.
                if member.size <= min(remaining_bytes, megabytes * 1e6 / 10):
                    selected.append(member)
                    remaining_bytes -= member.size
            temporary_directory = work_directory / "unpacking"
            archive.extractall(
                temporary_directory, sorted(selected, key=lambda member: member.offset), filter="data"
            )
        temporary_directory.rename(directory)
    return directory


def build_queries(directory, count):
    """Return `count` queries: 60% questions and 40% headings, half in Chinese and half in English."""
    rng = random.Random(0)
    lines = (get_dataset_directory() / "eval" / "stard" / "queries.jsonl").read_text("utf-8").splitlines()
    legal = [json.loads(line)["text"] for line in rng.sample(lines, 15)]
    headings = {
        heading.strip()
        for path in directory.rglob("*.md")
        for heading in re.findall(r"(?m)^#{1,3} +([\w ]{4,40})$", path.read_text("utf-8", "replace"))
    }
    groups = [
        (ENGLISH_QUESTIONS.splitlines(), 0.3),
        (CHINESE_QUESTIONS.splitlines() + legal, 0.3),
        (sorted(heading for heading in headings if heading.isascii()), 0.2),
        (sorted(heading for heading in headings if not heading.isascii()), 0.2),
    ]
    selected = [
        query
        for group, fraction in groups
        for query in rng.sample(group, min(len(group), round(count * fraction)))
    ]
    rng.shuffle(selected)
    return selected
