<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
  <context>
    <name>window</name>
    <message>
      <source>"notice period"</source>
      <translation>"违约责任"</translation>
    </message>
    <message>
      <source>1 by name only</source>
      <translation>1 个仅按文件名</translation>
    </message>
    <message>
      <source>1 file</source>
      <translation>1 个文件</translation>
    </message>
    <message>
      <source>1 file has not been read yet.</source>
      <translation>还有 1 个文件尚未读取。</translation>
    </message>
    <message>
      <source>1 file is known by name only.</source>
      <translation>有 1 个文件只能按文件名查找。</translation>
    </message>
    <message>
      <source>1 file was not read, or only in part. It is still found by name.</source>
      <translation>有 1 个文件未读取或只读取了一部分，仍可按文件名找到。</translation>
    </message>
    <message>
      <source>1 folder is offline</source>
      <translation>1 个文件夹已离线</translation>
    </message>
    <message>
      <source>1 more change</source>
      <translation>还有 1 处改动</translation>
    </message>
    <message>
      <source>1 more copy</source>
      <translation>另有 1 份副本</translation>
    </message>
    <message>
      <source>1 passage by word</source>
      <translation>1 段含有关键词</translation>
    </message>
    <message>
      <source>1 question</source>
      <translation>1 个问题</translation>
    </message>
    <message>
      <source>1 row</source>
      <translation>1 行</translation>
    </message>
    <message>
      <source>1 waiting</source>
      <translation>1 个待识别</translation>
    </message>
    <message>
      <source>95th percentile</source>
      <translation>第 95 百分位</translation>
    </message>
    <message>
      <source>A download is deleted. A file of your own is only forgotten.</source>
      <translation>下载的模型会被删除；你自己的文件只会从列表中移除。</translation>
    </message>
    <message>
      <source>A file with this name already exists.</source>
      <translation>已存在同名文件。</translation>
    </message>
    <message>
      <source>A source has changed since this answer. Ask again for what it says now.</source>
      <translation>此回答的来源后来有过改动。再问一次即可得到最新内容。</translation>
    </message>
    <message>
      <source>Actions (Ctrl+K)</source>
      <translation>操作 (Ctrl+K)</translation>
    </message>
    <message>
      <source>Activity</source>
      <translation>使用情况</translation>
    </message>
    <message>
      <source>Add a column</source>
      <translation>添加一列</translation>
    </message>
    <message>
      <source>Add a column: ask another question</source>
      <translation>添加一列：再问一个问题</translation>
    </message>
    <message>
      <source>Add a folder, and its files can be found here.</source>
      <translation>添加文件夹后，就能在这里搜索其中的文件。</translation>
    </message>
    <message>
      <source>Add a folder…</source>
      <translation>添加文件夹…</translation>
    </message>
    <message>
      <source>Adding a folder starts a one-time download of the search models ({size}) from Hugging Face. Keyword search works meanwhile.</source>
      <translation>添加文件夹后，将从 Hugging Face 下载搜索模型（{size}），只需一次。下载期间可用关键词搜索。</translation>
    </message>
    <message>
      <source>All collections</source>
      <translation>全部分组</translation>
    </message>
    <message>
      <source>All cores, one on battery</source>
      <translation>全部核心，用电池时单核</translation>
    </message>
    <message>
      <source>All folders</source>
      <translation>全部文件夹</translation>
    </message>
    <message>
      <source>Also delete the conversation that quotes it</source>
      <translation>同时删除引用了它的那个对话</translation>
    </message>
    <message>
      <source>Also delete the {n} conversations that quote it</source>
      <translation>同时删除引用了它的 {n} 个对话</translation>
    </message>
    <message>
      <source>Always all cores</source>
      <translation>始终使用全部核心</translation>
    </message>
    <message>
      <source>Always answer with quotes only</source>
      <translation>始终只用原文回答</translation>
    </message>
    <message>
      <source>Another model</source>
      <translation>其他模型</translation>
    </message>
    <message>
      <source>Answer</source>
      <translation>回答</translation>
    </message>
    <message>
      <source>Answer the next question without the chat model</source>
      <translation>下一个问题不使用对话模型</translation>
    </message>
    <message>
      <source>Answered from the cache</source>
      <translation>由缓存回答</translation>
    </message>
    <message>
      <source>Answers quote your own documents, and each citation opens the passage it came from.</source>
      <translation>回答引用你自己的文档，点击引用即可看到原文段落。</translation>
    </message>
    <message>
      <source>Answers refused</source>
      <translation>拒答比例</translation>
    </message>
    <message>
      <source>Any time</source>
      <translation>不限时间</translation>
    </message>
    <message>
      <source>Any type</source>
      <translation>不限类型</translation>
    </message>
    <message>
      <source>Apply</source>
      <translation>应用</translation>
    </message>
    <message>
      <source>As the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>Ask</source>
      <translation>提问</translation>
    </message>
    <message>
      <source>Ask a follow-up</source>
      <translation>继续追问</translation>
    </message>
    <message>
      <source>Ask a question about your files</source>
      <translation>就你的文件提一个问题</translation>
    </message>
    <message>
      <source>Ask about these {n} files</source>
      <translation>就这 {n} 个文件提问</translation>
    </message>
    <message>
      <source>Ask about this file</source>
      <translation>就此文件提问</translation>
    </message>
    <message>
      <source>Ask again</source>
      <translation>重新提问</translation>
    </message>
    <message>
      <source>Ask all files</source>
      <translation>改为在全部文件中提问</translation>
    </message>
    <message>
      <source>Ask this document</source>
      <translation>询问此文档</translation>
    </message>
    <message>
      <source>Ask your files</source>
      <translation>向你的文件提问</translation>
    </message>
    <message>
      <source>Back to the files (Esc)</source>
      <translation>返回文件列表（Esc）</translation>
    </message>
    <message>
      <source>Back to the search</source>
      <translation>返回搜索</translation>
    </message>
    <message>
      <source>Back up…</source>
      <translation>备份…</translation>
    </message>
    <message>
      <source>Backup</source>
      <translation>备份</translation>
    </message>
    <message>
      <source>Before the last switch, the embedder was {name}.</source>
      <translation>上次切换前的嵌入模型是 {name}。</translation>
    </message>
    <message>
      <source>Best first</source>
      <translation>按相关度</translation>
    </message>
    <message>
      <source>Best match</source>
      <translation>最相关</translation>
    </message>
    <message>
      <source>Best {n}</source>
      <translation>最相关的 {n} 个</translation>
    </message>
    <message>
      <source>Both days are included.</source>
      <translation>包含起止两天。</translation>
    </message>
    <message>
      <source>By file name and type</source>
      <translation>按文件名和类型</translation>
    </message>
    <message>
      <source>By its Hugging Face name…</source>
      <translation>按 Hugging Face 名称…</translation>
    </message>
    <message>
      <source>CSV file (.csv)</source>
      <translation>CSV 文件（.csv）</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Changes</source>
      <translation>改动</translation>
    </message>
    <message>
      <source>Chart of the groups</source>
      <translation>分组图表</translation>
    </message>
    <message>
      <source>Chat model</source>
      <translation>对话模型</translation>
    </message>
    <message>
      <source>Check and repair</source>
      <translation>检查与修复</translation>
    </message>
    <message>
      <source>Check now</source>
      <translation>立即检查</translation>
    </message>
    <message>
      <source>Checking the answer against the sources…</source>
      <translation>正在对照来源核对回答…</translation>
    </message>
    <message>
      <source>Chinese</source>
      <translation>中文</translation>
    </message>
    <message>
      <source>Choose a file of questions</source>
      <translation>选择问题文件</translation>
    </message>
    <message>
      <source>Choose a folder to search</source>
      <translation>选择要搜索的文件夹</translation>
    </message>
    <message>
      <source>Choose a folder…</source>
      <translation>选择文件夹…</translation>
    </message>
    <message>
      <source>Choose a model</source>
      <translation>选择模型</translation>
    </message>
    <message>
      <source>Choose a subfolder…</source>
      <translation>选择子文件夹…</translation>
    </message>
    <message>
      <source>Choose dates</source>
      <translation>选择日期</translation>
    </message>
    <message>
      <source>Choose dates…</source>
      <translation>选择日期…</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清除</translation>
    </message>
    <message>
      <source>Clear all feedback?</source>
      <translation>清除全部反馈？</translation>
    </message>
    <message>
      <source>Clear filters</source>
      <translation>清除筛选</translation>
    </message>
    <message>
      <source>Cleared</source>
      <translation>已清除</translation>
    </message>
    <message>
      <source>Clears deleted and excluded files out of the indexes. It also runs when idle.</source>
      <translation>从索引中彻底清除已删除和已排除的文件。空闲时也会自动进行。</translation>
    </message>
    <message>
      <source>Clear…</source>
      <translation>清除…</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Close the source (Esc)</source>
      <translation>关闭来源 (Esc)</translation>
    </message>
    <message>
      <source>Collection</source>
      <translation>分组</translation>
    </message>
    <message>
      <source>Compact</source>
      <translation>整理</translation>
    </message>
    <message>
      <source>Compare with the previous version</source>
      <translation>与上一版本比较</translation>
    </message>
    <message>
      <source>Continue in the main window (Ctrl+L)</source>
      <translation>在主窗口中继续 (Ctrl+L)</translation>
    </message>
    <message>
      <source>Conversation</source>
      <translation>对话</translation>
    </message>
    <message>
      <source>Conversations</source>
      <translation>对话列表</translation>
    </message>
    <message>
      <source>Conversations are saved here.</source>
      <translation>对话会保存在这里。</translation>
    </message>
    <message>
      <source>Conversations, settings and folders are replaced. A copy of the present ones is kept.</source>
      <translation>对话、设置和文件夹列表都将被替换。现有内容会保留一份副本。</translation>
    </message>
    <message>
      <source>Conversations, vocabulary, settings, feedback and the list of folders, as one file.</source>
      <translation>把对话、词表、设置、反馈和文件夹列表存为一个文件。</translation>
    </message>
    <message>
      <source>Copied</source>
      <translation>已复制</translation>
    </message>
    <message>
      <source>Copy all passages with citations</source>
      <translation>复制全部段落及出处</translation>
    </message>
    <message>
      <source>Copy path</source>
      <translation>复制路径</translation>
    </message>
    <message>
      <source>Copy table</source>
      <translation>复制表格</translation>
    </message>
    <message>
      <source>Copy with citation</source>
      <translation>连同出处复制</translation>
    </message>
    <message>
      <source>Copy with citations</source>
      <translation>连同引用复制</translation>
    </message>
    <message>
      <source>Counting…</source>
      <translation>正在计数…</translation>
    </message>
    <message>
      <source>Create</source>
      <translation>创建</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Date</source>
      <translation>日期</translation>
    </message>
    <message>
      <source>Dates become a filter</source>
      <translation>日期自动变成筛选条件</translation>
    </message>
    <message>
      <source>Delete</source>
      <translation>删除</translation>
    </message>
    <message>
      <source>Delete this conversation?</source>
      <translation>删除此对话？</translation>
    </message>
    <message>
      <source>Deleted text has been erased.</source>
      <translation>已删除的文字已彻底清除。</translation>
    </message>
    <message>
      <source>Delete…</source>
      <translation>删除…</translation>
    </message>
    <message>
      <source>Dictionary</source>
      <translation>词典</translation>
    </message>
    <message>
      <source>Document text</source>
      <translation>文档正文</translation>
    </message>
    <message>
      <source>Documents</source>
      <translation>文档</translation>
    </message>
    <message>
      <source>Download and use</source>
      <translation>下载并使用</translation>
    </message>
    <message>
      <source>Download mirror</source>
      <translation>下载镜像</translation>
    </message>
    <message>
      <source>Download without using</source>
      <translation>仅下载，不启用</translation>
    </message>
    <message>
      <source>Download {size}</source>
      <translation>下载（{size}）</translation>
    </message>
    <message>
      <source>Download: {size}.</source>
      <translation>需下载 {size}。</translation>
    </message>
    <message>
      <source>Downloading a model</source>
      <translation>正在下载模型</translation>
    </message>
    <message>
      <source>Embedder</source>
      <translation>嵌入模型</translation>
    </message>
    <message>
      <source>English</source>
      <translation>英文</translation>
    </message>
    <message>
      <source>Enter opens · Ctrl+Enter shows in folder · Shift+Enter asks</source>
      <translation>Enter 打开 · Ctrl+Enter 所在文件夹 · Shift+Enter 提问</translation>
    </message>
    <message>
      <source>Erase deleted text</source>
      <translation>清除已删除的文字</translation>
    </message>
    <message>
      <source>Evaluate</source>
      <translation>评估</translation>
    </message>
    <message>
      <source>Every file that holds all of the words</source>
      <translation>包含全部关键词的所有文件</translation>
    </message>
    <message>
      <source>Examines the library, the models and this computer, and repairs what it can.</source>
      <translation>检查资料库、模型和本机环境，并尽可能修复。</translation>
    </message>
    <message>
      <source>Excel workbook (.xlsx)</source>
      <translation>Excel 工作簿（.xlsx）</translation>
    </message>
    <message>
      <source>Exclude a folder…</source>
      <translation>排除文件夹…</translation>
    </message>
    <message>
      <source>Exclude this file from the library</source>
      <translation>从资料库中排除此文件</translation>
    </message>
    <message>
      <source>Excluded. You can undo this under Exclusions in the Library.</source>
      <translation>已排除。可在资料库的“排除项”中撤销。</translation>
    </message>
    <message>
      <source>Exclusions</source>
      <translation>排除项</translation>
    </message>
    <message>
      <source>Export as CSV</source>
      <translation>导出为 CSV</translation>
    </message>
    <message>
      <source>Export as Markdown</source>
      <translation>导出为 Markdown</translation>
    </message>
    <message>
      <source>Export as Markdown…</source>
      <translation>导出为 Markdown…</translation>
    </message>
    <message>
      <source>Export models</source>
      <translation>导出模型</translation>
    </message>
    <message>
      <source>Export this list as CSV…</source>
      <translation>将此列表导出为 CSV…</translation>
    </message>
    <message>
      <source>Exported 1 model</source>
      <translation>已导出 1 个模型</translation>
    </message>
    <message>
      <source>Exported {n} models</source>
      <translation>已导出 {n} 个模型</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Failed their check</source>
      <translation>未通过核对</translation>
    </message>
    <message>
      <source>Feedback so far</source>
      <translation>已有的反馈</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>Files matching “{typed}”</source>
      <translation>符合“{typed}”的文件</translation>
    </message>
    <message>
      <source>Files that were not read</source>
      <translation>未能读取的文件</translation>
    </message>
    <message>
      <source>Filter</source>
      <translation>筛选</translation>
    </message>
    <message>
      <source>Filter by name or reason</source>
      <translation>按名称或原因筛选</translation>
    </message>
    <message>
      <source>Find anything you have kept</source>
      <translation>存过的资料，都找得到</translation>
    </message>
    <message>
      <source>Finds passages by their meaning.</source>
      <translation>按语义查找段落。</translation>
    </message>
    <message>
      <source>Fine</source>
      <translation>正常</translation>
    </message>
    <message>
      <source>First result opened</source>
      <translation>打开的是首条结果</translation>
    </message>
    <message>
      <source>First word</source>
      <translation>首字</translation>
    </message>
    <message>
      <source>Fit the embedder to your files</source>
      <translation>让嵌入模型适应你的文件</translation>
    </message>
    <message>
      <source>Folder</source>
      <translation>文件夹</translation>
    </message>
    <message>
      <source>Folder actions</source>
      <translation>文件夹操作</translation>
    </message>
    <message>
      <source>For a computer that is never online.</source>
      <translation>供从不联网的电脑使用。</translation>
    </message>
    <message>
      <source>For where Hugging Face cannot be reached.</source>
      <translation>无法访问 Hugging Face 时使用。</translation>
    </message>
    <message>
      <source>Found by its name</source>
      <translation>按文件名找到</translation>
    </message>
    <message>
      <source>Found nothing</source>
      <translation>没有结果的查询</translation>
    </message>
    <message>
      <source>From</source>
      <translation>起始日期</translation>
    </message>
    <message>
      <source>From this computer…</source>
      <translation>从本机选择…</translation>
    </message>
    <message>
      <source>From your files</source>
      <translation>文件原文</translation>
    </message>
    <message>
      <source>General</source>
      <translation>常规</translation>
    </message>
    <message>
      <source>Get an answer with citations (Shift+Enter)</source>
      <translation>获得带引用的回答 (Shift+Enter)</translation>
    </message>
    <message>
      <source>Getting {name}</source>
      <translation>正在获取 {name}</translation>
    </message>
    <message>
      <source>Go to a section (Ctrl+G)</source>
      <translation>跳转到章节（Ctrl+G）</translation>
    </message>
    <message>
      <source>Hello</source>
      <translation>你好</translation>
    </message>
    <message>
      <source>Helpful</source>
      <translation>有帮助</translation>
    </message>
    <message>
      <source>Helpful / not helpful</source>
      <translation>有帮助 / 没帮助</translation>
    </message>
    <message>
      <source>How good is search on your files?</source>
      <translation>在你的文件上，搜索效果如何？</translation>
    </message>
    <message>
      <source>Import models</source>
      <translation>导入模型</translation>
    </message>
    <message>
      <source>Imported 1 model</source>
      <translation>已导入 1 个模型</translation>
    </message>
    <message>
      <source>Imported {n} models</source>
      <translation>已导入 {n} 个模型</translation>
    </message>
    <message>
      <source>Import…</source>
      <translation>导入…</translation>
    </message>
    <message>
      <source>In the top ten</source>
      <translation>位于前十</translation>
    </message>
    <message>
      <source>In use</source>
      <translation>使用中</translation>
    </message>
    <message>
      <source>Include</source>
      <translation>收录</translation>
    </message>
    <message>
      <source>Include {name} in full?</source>
      <translation>要完整收录 {name} 吗？</translation>
    </message>
    <message>
      <source>Include {n} files in full?</source>
      <translation>要完整收录 {n} 个文件吗？</translation>
    </message>
    <message>
      <source>Included files</source>
      <translation>完整收录的文件</translation>
    </message>
    <message>
      <source>Include…</source>
      <translation>收录…</translation>
    </message>
    <message>
      <source>Indexing</source>
      <translation>索引进度</translation>
    </message>
    <message>
      <source>Indexing always gives way to other programs.</source>
      <translation>建立索引时总会给其他程序让路。</translation>
    </message>
    <message>
      <source>Indexing is paused</source>
      <translation>索引已暂停</translation>
    </message>
    <message>
      <source>Indexing meaning</source>
      <translation>正在建立语义索引</translation>
    </message>
    <message>
      <source>Insights</source>
      <translation>统计</translation>
    </message>
    <message>
      <source>It has moved…</source>
      <translation>文件夹已移动…</translation>
    </message>
    <message>
      <source>It is downloaded from Hugging Face. No code that comes with it is run.</source>
      <translation>将从 Hugging Face 下载，不会运行模型附带的任何代码。</translation>
    </message>
    <message>
      <source>It was found by its name. The Library says why it was not read.</source>
      <translation>它是按文件名找到的。未能读取的原因见资料库。</translation>
    </message>
    <message>
      <source>Its files will no longer be found. The files themselves are not touched.</source>
      <translation>将不再能搜索到其中的文件。文件本身不受影响。</translation>
    </message>
    <message>
      <source>Its questions, answers and quotes are erased. Your files are not touched.</source>
      <translation>其中的问题、回答和引文都将被清除。你的文件不受影响。</translation>
    </message>
    <message>
      <source>Keywords</source>
      <translation>关键词</translation>
    </message>
    <message>
      <source>Language</source>
      <translation>语言</translation>
    </message>
    <message>
      <source>Leafmark cannot open its library</source>
      <translation>Leafmark 无法打开资料库</translation>
    </message>
    <message>
      <source>Leafmark waits in the tray and keeps the library up to date.</source>
      <translation>Leafmark 驻留在托盘中，随时更新资料库。</translation>
    </message>
    <message>
      <source>Learn from use</source>
      <translation>从使用中学习</translation>
    </message>
    <message>
      <source>Learn from use is turned off under Settings, Privacy.</source>
      <translation>“设置 › 隐私”中的“从使用中学习”已关闭。</translation>
    </message>
    <message>
      <source>Leave a word out</source>
      <translation>排除某个词</translation>
    </message>
    <message>
      <source>Left out as not supported: “{sentence}”</source>
      <translation>因缺少依据而略去：“{sentence}”</translation>
    </message>
    <message>
      <source>Library</source>
      <translation>资料库</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Like {name}</source>
      <translation>与 {name} 相似</translation>
    </message>
    <message>
      <source>List all</source>
      <translation>列出全部</translation>
    </message>
    <message>
      <source>Loading</source>
      <translation>加载</translation>
    </message>
    <message>
      <source>Loading the chat model…</source>
      <translation>正在加载对话模型…</translation>
    </message>
    <message>
      <source>Loading the page…</source>
      <translation>正在加载页面…</translation>
    </message>
    <message>
      <source>Locate…</source>
      <translation>重新定位…</translation>
    </message>
    <message>
      <source>Looking for files</source>
      <translation>正在查找文件</translation>
    </message>
    <message>
      <source>Mail</source>
      <translation>邮件</translation>
    </message>
    <message>
      <source>Maintenance</source>
      <translation>维护</translation>
    </message>
    <message>
      <source>Match {n} of {total}</source>
      <translation>第 {n} 处，共 {total} 处</translation>
    </message>
    <message>
      <source>Matching passages</source>
      <translation>匹配的段落</translation>
    </message>
    <message>
      <source>Meaning</source>
      <translation>语义</translation>
    </message>
    <message>
      <source>Median</source>
      <translation>中位数</translation>
    </message>
    <message>
      <source>Missing: {what}</source>
      <translation>缺少：{what}</translation>
    </message>
    <message>
      <source>Model actions</source>
      <translation>模型操作</translation>
    </message>
    <message>
      <source>Model name</source>
      <translation>模型名称</translation>
    </message>
    <message>
      <source>Models</source>
      <translation>模型</translation>
    </message>
    <message>
      <source>Models as one file</source>
      <translation>把模型打包为一个文件</translation>
    </message>
    <message>
      <source>More like this</source>
      <translation>查找相似文件</translation>
    </message>
    <message>
      <source>Moving a folder</source>
      <translation>正在迁移文件夹</translation>
    </message>
    <message>
      <source>Names and terms of your own, one a line, so that they are searched as a whole.</source>
      <translation>你自己的名称和术语，每行一个，搜索时作为整词处理。</translation>
    </message>
    <message>
      <source>Nearest passages, which may not answer it</source>
      <translation>最接近的段落，未必能回答此问题</translation>
    </message>
    <message>
      <source>Needs attention</source>
      <translation>需要处理</translation>
    </message>
    <message>
      <source>New collection</source>
      <translation>新建分组</translation>
    </message>
    <message>
      <source>New collection…</source>
      <translation>新建分组…</translation>
    </message>
    <message>
      <source>New conversation</source>
      <translation>新对话</translation>
    </message>
    <message>
      <source>Newest first</source>
      <translation>最新在前</translation>
    </message>
    <message>
      <source>Next match (F3)</source>
      <translation>下一处 (F3)</translation>
    </message>
    <message>
      <source>Next page</source>
      <translation>下一页</translation>
    </message>
    <message>
      <source>No chat model is recommended for this computer's {memory} of memory. Answers are quotes.</source>
      <translation>这台电脑只有 {memory} 内存，不建议使用对话模型。回答将是原文引用。</translation>
    </message>
    <message>
      <source>No collection</source>
      <translation>未分组</translation>
    </message>
    <message>
      <source>No files found yet</source>
      <translation>尚未找到文件</translation>
    </message>
    <message>
      <source>No folders yet</source>
      <translation>还没有文件夹</translation>
    </message>
    <message>
      <source>No matches</source>
      <translation>没有匹配的结果</translation>
    </message>
    <message>
      <source>No matches yet</source>
      <translation>暂时没有匹配的结果</translation>
    </message>
    <message>
      <source>No text to show</source>
      <translation>没有可显示的文字</translation>
    </message>
    <message>
      <source>None match.</source>
      <translation>没有匹配的对话。</translation>
    </message>
    <message>
      <source>None waiting</source>
      <translation>没有待识别的</translation>
    </message>
    <message>
      <source>None. A locked or damaged file would be listed here.</source>
      <translation>没有。加密或损坏的文件会列在这里。</translation>
    </message>
    <message>
      <source>Not helpful</source>
      <translation>没帮助</translation>
    </message>
    <message>
      <source>Noted. Feedback stays on this computer.</source>
      <translation>已记录。反馈只保存在本机。</translation>
    </message>
    <message>
      <source>Notes and text</source>
      <translation>笔记与文本</translation>
    </message>
    <message>
      <source>Nothing matches with these filters</source>
      <translation>在这些筛选条件下没有结果</translation>
    </message>
    <message>
      <source>Nothing to show yet</source>
      <translation>暂无数据</translation>
    </message>
    <message>
      <source>Offline. Its files can still be searched. Plug its drive in, or say where it has moved.</source>
      <translation>已离线，其中的文件仍可搜索。请接上驱动器，或指明它的新位置。</translation>
    </message>
    <message>
      <source>On a file of questions…</source>
      <translation>使用问题文件…</translation>
    </message>
    <message>
      <source>On my feedback</source>
      <translation>使用我的反馈</translation>
    </message>
    <message>
      <source>On {n} questions held back, nDCG@10 went from {before} to {after}.</source>
      <translation>在预留的 {n} 个问题上，nDCG@10 从 {before} 变为 {after}。</translation>
    </message>
    <message>
      <source>One a line. A file that holds any of them is never shown, quoted or served to other programs.</source>
      <translation>每行一个。含有其中任何一个词的文件都不会被显示、引用或提供给其他程序。</translation>
    </message>
    <message>
      <source>One a line: a full path, or a pattern for a name. Hidden files, keys, password stores and build folders are always left out.</source>
      <translation>每行一个：完整路径，或名称的通配模式。隐藏文件、密钥、密码库和构建目录始终排除在外。</translation>
    </message>
    <message>
      <source>One core</source>
      <translation>单核</translation>
    </message>
    <message>
      <source>One group a line, joined by =. A search for any of them finds the others.</source>
      <translation>每行一组，用 = 连接。搜索其中任何一个，也会找到其余的。</translation>
    </message>
    <message>
      <source>One path a line. These are indexed in full, with the passwords or keys that they hold.</source>
      <translation>每行一个路径。这些文件会完整建立索引，包括其中的密码或密钥。</translation>
    </message>
    <message>
      <source>Only in {name}</source>
      <translation>仅限 {name}</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open Leafmark</source>
      <translation>打开 Leafmark</translation>
    </message>
    <message>
      <source>Open the Library</source>
      <translation>打开资料库</translation>
    </message>
    <message>
      <source>Optional: a chat model, for written answers</source>
      <translation>可选：对话模型，用于生成回答</translation>
    </message>
    <message>
      <source>Order</source>
      <translation>排序</translation>
    </message>
    <message>
      <source>Other candidates</source>
      <translation>其他可能的文件</translation>
    </message>
    <message>
      <source>Outline</source>
      <translation>大纲</translation>
    </message>
    <message>
      <source>Over a year ago</source>
      <translation>一年以前</translation>
    </message>
    <message>
      <source>PDF</source>
      <translation>PDF</translation>
    </message>
    <message>
      <source>Page</source>
      <translation>页面</translation>
    </message>
    <message>
      <source>Passages</source>
      <translation>匹配段落</translation>
    </message>
    <message>
      <source>Passages to index again: {n} ({time}).</source>
      <translation>需重新索引 {n} 个段落（{time}）。</translation>
    </message>
    <message>
      <source>Passwords and keys will be searchable, also by programs that use Leafmark. You can undo this in Settings, under Privacy.</source>
      <translation>其中的密码和密钥将可被搜索到，使用 Leafmark 的其他程序也能搜到。可在“设置”的“隐私”中撤销。</translation>
    </message>
    <message>
      <source>Past month</source>
      <translation>最近一个月</translation>
    </message>
    <message>
      <source>Past week</source>
      <translation>最近一周</translation>
    </message>
    <message>
      <source>Past year</source>
      <translation>最近一年</translation>
    </message>
    <message>
      <source>Past {n} days</source>
      <translation>最近 {n} 天</translation>
    </message>
    <message>
      <source>Pause</source>
      <translation>暂停</translation>
    </message>
    <message>
      <source>Pause indexing</source>
      <translation>暂停索引</translation>
    </message>
    <message>
      <source>Period</source>
      <translation>时段</translation>
    </message>
    <message>
      <source>Pictures</source>
      <translation>图片</translation>
    </message>
    <message>
      <source>Preparing a model</source>
      <translation>正在准备模型</translation>
    </message>
    <message>
      <source>Presenting</source>
      <translation>整理结果</translation>
    </message>
    <message>
      <source>Previous match (Shift+F3)</source>
      <translation>上一处 (Shift+F3)</translation>
    </message>
    <message>
      <source>Previous page</source>
      <translation>上一页</translation>
    </message>
    <message>
      <source>Privacy</source>
      <translation>隐私</translation>
    </message>
    <message>
      <source>Problem</source>
      <translation>有问题</translation>
    </message>
    <message>
      <source>Processor use</source>
      <translation>处理器占用</translation>
    </message>
    <message>
      <source>Puts the best passages first, and picks the quotes.</source>
      <translation>把最佳段落排在前面，并挑选引文。</translation>
    </message>
    <message>
      <source>Question</source>
      <translation>问题</translation>
    </message>
    <message>
      <source>Questions</source>
      <translation>提问</translation>
    </message>
    <message>
      <source>Quick search</source>
      <translation>快速搜索</translation>
    </message>
    <message>
      <source>Quick search shortcut</source>
      <translation>快速搜索快捷键</translation>
    </message>
    <message>
      <source>Quit</source>
      <translation>退出</translation>
    </message>
    <message>
      <source>Quote</source>
      <translation>引文</translation>
    </message>
    <message>
      <source>Quotes only</source>
      <translation>仅引原文</translation>
    </message>
    <message>
      <source>Rankings forget what you chose, and Insights starts again from nothing.</source>
      <translation>排序将不再参考你以往的选择，统计也将从零开始。</translation>
    </message>
    <message>
      <source>Read scans and pictures</source>
      <translation>识别扫描件和图片</translation>
    </message>
    <message>
      <source>Reading files</source>
      <translation>正在读取文件</translation>
    </message>
    <message>
      <source>Reading scans</source>
      <translation>正在识别扫描件</translation>
    </message>
    <message>
      <source>Reading the other files… Esc stops here.</source>
      <translation>正在阅读其余文件…按 Esc 可停止。</translation>
    </message>
    <message>
      <source>Ready</source>
      <translation>已就绪</translation>
    </message>
    <message>
      <source>Reason</source>
      <translation>原因</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove from the library…</source>
      <translation>从资料库中移除…</translation>
    </message>
    <message>
      <source>Remove {name} from the library?</source>
      <translation>从资料库中移除 {name}？</translation>
    </message>
    <message>
      <source>Remove {name}?</source>
      <translation>移除 {name}？</translation>
    </message>
    <message>
      <source>Removed folders</source>
      <translation>已移除的文件夹</translation>
    </message>
    <message>
      <source>Remove…</source>
      <translation>移除…</translation>
    </message>
    <message>
      <source>Repaired</source>
      <translation>已修复</translation>
    </message>
    <message>
      <source>Replace</source>
      <translation>替换</translation>
    </message>
    <message>
      <source>Replace {name}?</source>
      <translation>要替换 {name} 吗？</translation>
    </message>
    <message>
      <source>Reranker</source>
      <translation>重排模型</translation>
    </message>
    <message>
      <source>Reranking</source>
      <translation>重排</translation>
    </message>
    <message>
      <source>Restore</source>
      <translation>恢复</translation>
    </message>
    <message>
      <source>Restore a backup…</source>
      <translation>从备份恢复…</translation>
    </message>
    <message>
      <source>Restore this backup?</source>
      <translation>恢复此备份？</translation>
    </message>
    <message>
      <source>Restore…</source>
      <translation>恢复…</translation>
    </message>
    <message>
      <source>Results</source>
      <translation>搜索结果</translation>
    </message>
    <message>
      <source>Resume</source>
      <translation>继续</translation>
    </message>
    <message>
      <source>Resume indexing</source>
      <translation>继续索引</translation>
    </message>
    <message>
      <source>Retry all</source>
      <translation>全部重试</translation>
    </message>
    <message>
      <source>Retry selected</source>
      <translation>重试所选</translation>
    </message>
    <message>
      <source>Right file first</source>
      <translation>首条即正确</translation>
    </message>
    <message>
      <source>Save as…</source>
      <translation>另存为…</translation>
    </message>
    <message>
      <source>Save the table</source>
      <translation>保存表格</translation>
    </message>
    <message>
      <source>Saved 1 row</source>
      <translation>已保存 1 行</translation>
    </message>
    <message>
      <source>Saved {name}</source>
      <translation>已保存 {name}</translation>
    </message>
    <message>
      <source>Saved {n} rows</source>
      <translation>已保存 {n} 行</translation>
    </message>
    <message>
      <source>Scans</source>
      <translation>扫描件</translation>
    </message>
    <message>
      <source>Scores the present settings with and without the reranker, on questions whose files are known.</source>
      <translation>用已知对应文件的问题，分别评估当前设置在使用和不使用重排模型时的效果。</translation>
    </message>
    <message>
      <source>Scoring</source>
      <translation>正在评分</translation>
    </message>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>Search 1 file</source>
      <translation>搜索 1 个文件</translation>
    </message>
    <message>
      <source>Search and ask for a while, and figures appear here. They stay on this computer.</source>
      <translation>搜索和提问一段时间后，这里会显示统计数据。数据只保存在本机。</translation>
    </message>
    <message>
      <source>Search by meaning is not complete yet, so try the document's own words.</source>
      <translation>语义索引尚未完成，请试试文档中的原词。</translation>
    </message>
    <message>
      <source>Search conversations</source>
      <translation>搜索对话</translation>
    </message>
    <message>
      <source>Search for it</source>
      <translation>去搜索</translation>
    </message>
    <message>
      <source>Search for {typed} as it was typed</source>
      <translation>按原样搜索 {typed}</translation>
    </message>
    <message>
      <source>Search in a folder</source>
      <translation>在文件夹中搜索</translation>
    </message>
    <message>
      <source>Search keeps working meanwhile, and the switch can be undone.</source>
      <translation>期间搜索照常可用，切换也可以撤销。</translation>
    </message>
    <message>
      <source>Search time by stage</source>
      <translation>搜索各阶段耗时</translation>
    </message>
    <message>
      <source>Search your documents and get answers with citations, in English and Chinese.</source>
      <translation>搜索你的中英文文档，获得带引用的回答。</translation>
    </message>
    <message>
      <source>Search your files</source>
      <translation>搜索你的文件</translation>
    </message>
    <message>
      <source>Search {n} files</source>
      <translation>搜索 {n} 个文件</translation>
    </message>
    <message>
      <source>Searches</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>Searches / questions</source>
      <translation>搜索 / 提问</translation>
    </message>
    <message>
      <source>Searching your files…</source>
      <translation>正在搜索你的文件…</translation>
    </message>
    <message>
      <source>Searching…</source>
      <translation>正在搜索…</translation>
    </message>
    <message>
      <source>Sensitive terms</source>
      <translation>敏感词</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Show 1 citation</source>
      <translation>显示 1 处引用</translation>
    </message>
    <message>
      <source>Show 1 source file</source>
      <translation>显示 1 个来源文件</translation>
    </message>
    <message>
      <source>Show in folder</source>
      <translation>打开所在文件夹</translation>
    </message>
    <message>
      <source>Show more ({n} left)</source>
      <translation>显示更多（还有 {n} 条）</translation>
    </message>
    <message>
      <source>Show or hide the matching passages</source>
      <translation>显示或隐藏匹配的段落</translation>
    </message>
    <message>
      <source>Show or hide the preview</source>
      <translation>显示或隐藏预览</translation>
    </message>
    <message>
      <source>Show {n} citations</source>
      <translation>显示 {n} 处引用</translation>
    </message>
    <message>
      <source>Show {n} source files</source>
      <translation>显示 {n} 个来源文件</translation>
    </message>
    <message>
      <source>Slides</source>
      <translation>演示文稿</translation>
    </message>
    <message>
      <source>Spreadsheets</source>
      <translation>表格</translation>
    </message>
    <message>
      <source>Start at login</source>
      <translation>登录时启动</translation>
    </message>
    <message>
      <source>Start at login could not be changed: {cause}</source>
      <translation>无法更改“登录时启动”：{cause}</translation>
    </message>
    <message>
      <source>Stop (Esc)</source>
      <translation>停止 (Esc)</translation>
    </message>
    <message>
      <source>Stop using it</source>
      <translation>停用</translation>
    </message>
    <message>
      <source>Strictly confidential</source>
      <translation>绝密</translation>
    </message>
    <message>
      <source>Such as Work, Home or a client</source>
      <translation>例如“工作”“家庭”或客户名称</translation>
    </message>
    <message>
      <source>Switch</source>
      <translation>切换</translation>
    </message>
    <message>
      <source>Switch to {name}?</source>
      <translation>切换到 {name}？</translation>
    </message>
    <message>
      <source>Switching to {name}. The present model serves until then.</source>
      <translation>正在切换到 {name}。完成前仍使用当前模型。</translation>
    </message>
    <message>
      <source>Synonyms</source>
      <translation>同义词</translation>
    </message>
    <message>
      <source>Table</source>
      <translation>表格</translation>
    </message>
    <message>
      <source>Text</source>
      <translation>文字</translation>
    </message>
    <message>
      <source>That backup could not be restored</source>
      <translation>无法恢复该备份</translation>
    </message>
    <message>
      <source>That is no clear gain, so nothing was changed.</source>
      <translation>没有明显提升，因此未做更改。</translation>
    </message>
    <message>
      <source>That shortcut is not available here. Bind a key to: leafmark show</source>
      <translation>此处无法使用该快捷键。请在系统中把按键绑定到命令：leafmark show</translation>
    </message>
    <message>
      <source>The backup was restored.</source>
      <translation>备份已恢复。</translation>
    </message>
    <message>
      <source>The chat model is not used, even when one is installed.</source>
      <translation>即使已安装对话模型，也不使用它。</translation>
    </message>
    <message>
      <source>The check failed. Writing again…</source>
      <translation>未通过核对，正在重写…</translation>
    </message>
    <message>
      <source>The file could not be opened: {cause}</source>
      <translation>无法打开文件：{cause}</translation>
    </message>
    <message>
      <source>The indexed text is shown in place of the page. {cause}</source>
      <translation>无法显示页面，改为显示已索引的文字。{cause}</translation>
    </message>
    <message>
      <source>The search did not finish</source>
      <translation>搜索未能完成</translation>
    </message>
    <message>
      <source>Their text is recognised after all else.</source>
      <translation>其中的文字在其他工作完成后识别。</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>There may be more without them.</source>
      <translation>去掉筛选条件后也许能找到。</translation>
    </message>
    <message>
      <source>These are inside a watched folder, but are left out. Delete a line to index that folder again.</source>
      <translation>它们位于受监视的文件夹内，但不会收录。删除某一行即可重新收录该文件夹。</translation>
    </message>
    <message>
      <source>They will be read again.</source>
      <translation>将重新读取这些文件。</translation>
    </message>
    <message>
      <source>This exact phrase</source>
      <translation>完全匹配这个短语</translation>
    </message>
    <message>
      <source>This file cannot be shown</source>
      <translation>无法显示此文件</translation>
    </message>
    <message>
      <source>This file has changed since it was cited.</source>
      <translation>此文件在被引用后有过改动。</translation>
    </message>
    <message>
      <source>This file has changed since it was cited. The cited words are still in it.</source>
      <translation>此文件在被引用后有过改动，所引文字仍在其中。</translation>
    </message>
    <message>
      <source>This file has changed, and the cited words were not found in it.</source>
      <translation>此文件有过改动，其中未找到所引文字。</translation>
    </message>
    <message>
      <source>This kind of file could run as a program, so its folder was opened instead.</source>
      <translation>此类文件可能作为程序运行，因此改为打开它所在的文件夹。</translation>
    </message>
    <message>
      <source>Tidying the index</source>
      <translation>正在整理索引</translation>
    </message>
    <message>
      <source>Time to answer</source>
      <translation>回答耗时</translation>
    </message>
    <message>
      <source>To</source>
      <translation>结束日期</translation>
    </message>
    <message>
      <source>Today</source>
      <translation>今天</translation>
    </message>
    <message>
      <source>Tokens read</source>
      <translation>读入的词元</translation>
    </message>
    <message>
      <source>Tokens written</source>
      <translation>生成的词元</translation>
    </message>
    <message>
      <source>Total</source>
      <translation>总计</translation>
    </message>
    <message>
      <source>Training</source>
      <translation>正在训练</translation>
    </message>
    <message>
      <source>Trains in the background. The result is offered only if it wins on questions held back.</source>
      <translation>在后台训练。只有在预留的问题上胜出，才会提供新模型。</translation>
    </message>
    <message>
      <source>Try fewer or different words.</source>
      <translation>请减少关键词，或换个说法。</translation>
    </message>
    <message>
      <source>Tune</source>
      <translation>微调</translation>
    </message>
    <message>
      <source>Tuning has finished. The result is under Insights.</source>
      <translation>微调已完成，结果见“统计”。</translation>
    </message>
    <message>
      <source>Turned off</source>
      <translation>已关闭</translation>
    </message>
    <message>
      <source>Type</source>
      <translation>类型</translation>
    </message>
    <message>
      <source>Type what you are looking for in your files.</source>
      <translation>请输入你想在文件中查找的内容。</translation>
    </message>
    <message>
      <source>Type words, a name or a whole question, in English or Chinese.</source>
      <translation>输入关键词、文件名或完整的问题，中英文均可。</translation>
    </message>
    <message>
      <source>Understanding</source>
      <translation>理解查询</translation>
    </message>
    <message>
      <source>Undo the switch</source>
      <translation>撤销切换</translation>
    </message>
    <message>
      <source>Up to date</source>
      <translation>已是最新</translation>
    </message>
    <message>
      <source>Use</source>
      <translation>使用</translation>
    </message>
    <message>
      <source>Use it</source>
      <translation>使用它</translation>
    </message>
    <message>
      <source>Vocabulary</source>
      <translation>词表</translation>
    </message>
    <message>
      <source>Waiting to be read</source>
      <translation>等待读取</translation>
    </message>
    <message>
      <source>Waiting to index</source>
      <translation>等待建立索引</translation>
    </message>
    <message>
      <source>Web pages</source>
      <translation>网页</translation>
    </message>
    <message>
      <source>What you open ranks higher next time, and Insights is filled. It all stays on this computer.</source>
      <translation>你打开过的结果下次会排得更靠前，并用于统计。所有数据只保存在本机。</translation>
    </message>
    <message>
      <source>Where is this folder now?</source>
      <translation>此文件夹现在在哪里？</translation>
    </message>
    <message>
      <source>Where the library is kept</source>
      <translation>资料库的存放位置</translation>
    </message>
    <message>
      <source>While a collection is chosen in the sidebar, nothing outside it is found or quoted.</source>
      <translation>在侧栏选定某个分组后，不会搜索或引用分组之外的任何内容。</translation>
    </message>
    <message>
      <source>With the reranker</source>
      <translation>使用重排模型</translation>
    </message>
    <message>
      <source>Without it</source>
      <translation>不使用</translation>
    </message>
    <message>
      <source>Words</source>
      <translation>文字</translation>
    </message>
    <message>
      <source>Working</source>
      <translation>正在处理</translation>
    </message>
    <message>
      <source>Works from any program. On Wayland, bind a key to the command: leafmark show</source>
      <translation>在任何程序中都可使用。在 Wayland 下，请把按键绑定到命令：leafmark show</translation>
    </message>
    <message>
      <source>Writes answers from the quotes. Optional.</source>
      <translation>根据引文生成回答。可选。</translation>
    </message>
    <message>
      <source>Writing… not checked yet</source>
      <translation>正在生成…尚未核对</translation>
    </message>
    <message>
      <source>Yesterday</source>
      <translation>昨天</translation>
    </message>
    <message>
      <source>Your files are only read, and never leave this computer.</source>
      <translation>你的文件只会被读取，绝不会离开这台电脑。</translation>
    </message>
    <message>
      <source>Zoom in</source>
      <translation>放大</translation>
    </message>
    <message>
      <source>Zoom out</source>
      <translation>缩小</translation>
    </message>
    <message>
      <source>about {n} hours</source>
      <translation>约 {n} 小时</translation>
    </message>
    <message>
      <source>about {n} min</source>
      <translation>约 {n} 分钟</translation>
    </message>
    <message>
      <source>added</source>
      <translation>新增</translation>
    </message>
    <message>
      <source>budget -draft</source>
      <translation>预算 -草稿</translation>
    </message>
    <message>
      <source>by meaning</source>
      <translation>意思相近</translation>
    </message>
    <message>
      <source>changed</source>
      <translation>已修改</translation>
    </message>
    <message>
      <source>changed since</source>
      <translation>此后有改动</translation>
    </message>
    <message>
      <source>installed</source>
      <translation>已安装</translation>
    </message>
    <message>
      <source>invoices from last month</source>
      <translation>上个月的报价单</translation>
    </message>
    <message>
      <source>key change</source>
      <translation>重要改动</translation>
    </message>
    <message>
      <source>moved</source>
      <translation>已移动</translation>
    </message>
    <message>
      <source>name:lease type:pdf</source>
      <translation>name:合同 type:pdf</translation>
    </message>
    <message>
      <source>not downloaded</source>
      <translation>未下载</translation>
    </message>
    <message>
      <source>not tested with Leafmark</source>
      <translation>未经 Leafmark 测试</translation>
    </message>
    <message>
      <source>or drop folders anywhere in this window</source>
      <translation>或把文件夹拖到此窗口的任意位置</translation>
    </message>
    <message>
      <source>removed</source>
      <translation>已删除</translation>
    </message>
    <message>
      <source>under a minute</source>
      <translation>不到一分钟</translation>
    </message>
    <message>
      <source>{done} of {total} files</source>
      <translation>{done} / {total} 个文件</translation>
    </message>
    <message>
      <source>{done} of {total} passages</source>
      <translation>{done} / {total} 个段落</translation>
    </message>
    <message>
      <source>{name} ({size}) is recommended for this computer's {memory} of memory, and runs offline. Without it, answers are quotes.</source>
      <translation>这台电脑有 {memory} 内存，推荐使用 {name}（{size}），它可离线运行。不使用时，回答为原文引用。</translation>
    </message>
    <message>
      <source>{n} by meaning</source>
      <translation>{n} 段意思相近</translation>
    </message>
    <message>
      <source>{n} by name only</source>
      <translation>{n} 个仅按文件名</translation>
    </message>
    <message>
      <source>{n} files</source>
      <translation>{n} 个文件</translation>
    </message>
    <message>
      <source>{n} files are known by name only.</source>
      <translation>有 {n} 个文件只能按文件名查找。</translation>
    </message>
    <message>
      <source>{n} files have not been read yet.</source>
      <translation>还有 {n} 个文件尚未读取。</translation>
    </message>
    <message>
      <source>{n} files were not read, or only in part. They are still found by name.</source>
      <translation>有 {n} 个文件未读取或只读取了一部分，仍可按文件名找到。</translation>
    </message>
    <message>
      <source>{n} folders are offline</source>
      <translation>{n} 个文件夹已离线</translation>
    </message>
    <message>
      <source>{n} listed</source>
      <translation>已列出 {n} 段</translation>
    </message>
    <message>
      <source>{n} more changes</source>
      <translation>还有 {n} 处改动</translation>
    </message>
    <message>
      <source>{n} more copies</source>
      <translation>另有 {n} 份副本</translation>
    </message>
    <message>
      <source>{n} passages by word</source>
      <translation>{n} 段含有关键词</translation>
    </message>
    <message>
      <source>{n} questions</source>
      <translation>{n} 个问题</translation>
    </message>
    <message>
      <source>{n} rows</source>
      <translation>{n} 行</translation>
    </message>
    <message>
      <source>{n} waiting</source>
      <translation>{n} 个待识别</translation>
    </message>
    <message>
      <source>{time} left</source>
      <translation>还需{time}</translation>
    </message>
  </context>
</TS>
